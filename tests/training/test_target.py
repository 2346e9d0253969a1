"""The target is a parameter: a model's own code can learn and forecast another delay than the departure's."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from knockon.models.evaluation import evaluate
from knockon.models.target import ARRIVAL
from knockon.training.datasets import connect_to_days, labelled_rows
from knockon.training.model_spec import ScoringJob
from knockon.training.registry import MODELS
from knockon.training.train import run_step
from knockon.training.versions import latest_version
from tests.support import QUICK_MODELS, SMALL_SPLIT, copy_of, in_own_process, make_home, stored

KEY = ["flight_date", "carrier", "flight_number", "origin", "dest", "horizon_min"]


def train_on_arrivals(home, name, step):
    model = replace(MODELS[name], target=ARRIVAL)
    run_step(home, model, model.steps[step], SMALL_SPLIT)


def test_labels_are_the_targets_delay_and_are_known_no_earlier_than_its_time(small_home):
    with connect_to_days(small_home, ARRIVAL, SMALL_SPLIT.test_days) as db:
        [(flights, wrong_labels, known_early)] = db.execute(
            "select count(delay_min), count(*) filter (delay_min is distinct from arr_delay_min), "
            "count(*) filter (known_at < minute_of(arr_utc)) from outcomes"
        ).fetchall()
    assert flights == stored(small_home, "select count(arr_utc) from flights where month(flight_date) = 3")[0][0]
    assert wrong_labels == 0
    assert known_early == 0


@pytest.mark.slow
def test_a_model_learns_arrivals_and_names_its_outputs_after_them(small_home, tmp_path):
    name = "two_stage"
    home = make_home(copy_of(small_home, tmp_path / "home").root, QUICK_MODELS)
    for step in range(len(MODELS[name].steps)):
        in_own_process(train_on_arrivals, home, name, step)
    days = [SMALL_SPLIT.last_day.replace(day=day) for day in range(10, 14)]
    job = ScoringJob(home, latest_version(home, name), ARRIVAL, "2024-03", days)
    forecasts = pa.concat_tables(batch[0] for batch in MODELS[name].predict(job))
    assert "p_arr_late" in forecasts.column_names
    assert "p_late" not in forecasts.column_names

    labels = labelled_rows(home, ARRIVAL, SMALL_SPLIT.test_days, 10**6).select([*KEY, "delay_min"])
    metrics = evaluate(forecasts.join(labels, KEY, join_type="inner").filter(pc.field("horizon_min") == 15), ARRIVAL)
    late = "select avg((arr_delay_min >= 15)::int) from flights where flight_date > '2024-03-09'"
    assert metrics["late_share"] == pytest.approx(stored(home, late)[0][0], abs=0.01)
    assert metrics["auc"] > 0.6
