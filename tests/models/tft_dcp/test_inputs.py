from datetime import timedelta

import numpy as np
import pyarrow as pa
import torch

from knockon.models.inputs import FOLDS, folds_of
from knockon.models.target import DEPARTURE
from knockon.models.tft_dcp.comparison import HindsightPanel
from knockon.models.tft_dcp.encoding import Encoder
from knockon.models.tft_dcp.panel import OUTCOMES, link_tasks
from knockon.schema.inputs import PAPER_INPUT_NAMES
from knockon.training.datasets import labelled_rows
from knockon.training.models.tft_dcp_panels import load_panel
from tests.support import SMALL_SPLIT


def test_a_task_follows_its_schedule_through_shifts_and_pauses():
    flights = [
        ("AA", "ORD", 0, 540),
        ("UA", "ORD", 0, 545),
        ("AA", "ORD", 1, 548),  # its own carrier's flight, though the other's is nearer in time
        ("AA", "ORD", 1, 700),  # another time of day
        ("AA", "LAX", 2, 548),  # another route
        ("DL", "ORD", 4, 530),  # any carrier's, after a pause
        ("DL", "ORD", 12, 530),  # too long a pause
    ]
    columns = dict(zip(("carrier", "dest", "day", "local_minute"), map(list, zip(*flights, strict=True)), strict=True))
    assert link_tasks(pa.table(columns | {"origin": ["JFK"] * 7})).tolist() == [-1, -1, 0, -1, -1, 2, -1]


def test_a_training_row_is_encoded_without_its_own_delay(small_home):
    rows = labelled_rows(small_home, DEPARTURE, SMALL_SPLIT.training_days, 10**6)
    folds, delay = folds_of(rows), rows["delay_min"].to_numpy()
    place = rows.schema.get_field_index("delay_min")
    changed = rows.set_column(place, "delay_min", pa.array(np.where(folds == 2, 170, delay)))
    before, after = (Encoder.fit(each, PAPER_INPUT_NAMES).encodings["origin"] for each in (rows, changed))
    assert before[2] == after[2]
    assert before[1] != after[1]
    assert before[FOLDS] != after[FOLDS]


def test_inputs_are_scaled_to_the_unit_range_and_only_training_rows_are_out_of_fold(small_home, world):
    encoder, loaded = world
    assert [loaded.panel.dynamic.min(), loaded.panel.dynamic.max()] == [0, 1]
    plain = load_panel(small_home, DEPARTURE, encoder, 14, (SMALL_SPLIT.first_day, SMALL_SPLIT.last_day))
    training, later = (
        loaded.flown(*SMALL_SPLIT.training_days),
        loaded.flown(SMALL_SPLIT.train_until + timedelta(days=1), SMALL_SPLIT.last_day),
    )
    assert torch.equal(plain.panel.static[later], loaded.panel.static[later])
    assert not torch.equal(plain.panel.static[training], loaded.panel.static[training])


def test_a_window_shows_an_earlier_flight_only_once_it_is_known(world):
    _, loaded = world
    panel, flights = loaded.panel, loaded.flown(SMALL_SPLIT.last_day, SMALL_SPLIT.last_day)
    yesterday = panel.previous[flights]
    is_daily = panel.sched_dep[flights] - panel.sched_dep[yesterday] == 1440
    flights, delay = flights[is_daily], panel.delay_min[yesterday[is_daily]]
    near, day_ahead = (panel.batch(flights, torch.full_like(flights, horizon), 14) for horizon in (0, 4))
    assert torch.equal(near.is_step[:, -2], ~delay.isnan())
    assert not day_ahead.is_step[:, -2].any()  # the cutoff is that flight's own scheduled departure
    assert day_ahead.is_step[:, -3].sum() > 0.9 * len(flights)
    assert not day_ahead.steps[~day_ahead.is_step].any()
    assert not near.steps[:, -1, -3:].any()  # the flight's own outcome


def test_the_papers_protocol_sees_the_outcome_and_a_forecast_does_not(world):
    _, loaded = world
    flights = loaded.flown(*SMALL_SPLIT.validation_days)[:50]
    point_in_time, hindsight = (
        panel.batch(flights, torch.ones_like(flights), 14).steps[:, -1, -OUTCOMES]
        for panel in (loaded.panel, HindsightPanel(**vars(loaded.panel)))
    )
    assert not point_in_time.any()
    assert torch.allclose(30 * hindsight.sinh(), loaded.panel.delay_min[flights], rtol=0.01, atol=0.05)
