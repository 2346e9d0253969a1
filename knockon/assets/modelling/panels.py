"""Load stored features into TFT-DCP's arrays. This imports torch, so only TFT-DCP's own steps import it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import torch

from knockon.assets.modelling.rows import OFFERED, stream, training_rows
from knockon.assets.modelling.split import Split
from knockon.assets.months import month_of, shift
from knockon.assets.schema import FEATURES, FLIGHTS, KEY
from knockon.assets.storage.engine import connect, query
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Slice
from knockon.models.inputs import Flags
from knockon.models.tft_dcp.encoding import Encoder
from knockon.models.tft_dcp.panel import Panel, link_tasks, with_history
from knockon.progress import say

ENCODER_ROWS = 1_000_000


@dataclass(frozen=True)
class Loaded:
    flights: pa.Table
    panel: Panel
    chosen: torch.Tensor

    def flown(self, first_day: date, last_day: date) -> torch.Tensor:
        is_usable = ~self.panel.delay_min.isnan() & self.panel.is_open.any(dim=1)
        return (torch.from_numpy(between(self.flights, first_day, last_day)) & is_usable).nonzero()[:, 0]

    def keys(self, flights: torch.Tensor) -> dict[str, pa.ChunkedArray]:
        return {name: self.flights[name].take(flights.numpy()) for name in KEY}


def between(flights: pa.Table, first_day: date, last_day: date) -> Flags:
    days = flights["flight_date"].to_numpy()
    return np.asarray((days >= np.datetime64(first_day)) & (days <= np.datetime64(last_day)))


def load_panel(
    home: Home,
    encoder: Encoder,
    length: int,
    span: tuple[date, date],
    choose: Callable[[pa.Table], Flags] | None = None,
    fitted_span: tuple[date, date] | None = None,
    horizon_min: int | None = None,
) -> Loaded:
    """The flights of a span of days, or those of them that `choose` marks, with the earlier ones in their windows."""
    with connect(home, first_day=span[0], last_day=span[1], only_horizon=horizon_min) as db:
        for table in (FLIGHTS, FEATURES):
            Slice.of(home, table, shift(month_of(span[0]), -1), month_of(span[1])).bind(db)
        flights = db.sql(query("modelling/numbered_flights")).to_arrow_table().combine_chunks()
        previous = link_tasks(flights)
        chosen = np.flatnonzero(between(flights, *span) & (choose(flights) if choose else True))
        needed = with_history(previous, chosen, length)
        db.register("needed_flights", flights.select(["flight_id", "flight_index", "tail"]).take(needed))
        horizons = [value for (value,) in db.execute("select distinct horizon_min from features").fetchall()]
        horizons = [horizon_min] if horizon_min else horizons
        rows = stream(db, query("modelling/numbered_features"))
        panel = Panel.build(encoder, flights, previous, rows, horizons, fitted_span and between(flights, *fitted_span))
    return Loaded(flights, panel, torch.from_numpy(chosen))


def load_for_training(
    home: Home, split: Split, last_day: date, horizon_min: int | None = None
) -> tuple[Encoder, Loaded]:
    encoder = Encoder.fit(training_rows(home, split, ENCODER_ROWS), OFFERED)
    if encoder.dropped:
        say(f"TFT-DCP: dropped as mostly missing in the training days: {', '.join(encoder.dropped)}")
    say("TFT-DCP: loading the flights")
    length = home.settings.tft_dcp.sequence_length
    return encoder, load_panel(
        home, encoder, length, (split.first_day, last_day), None, split.training_days, horizon_min
    )
