"""The value of every model input, against a plain Python reference on a seeded network."""

from math import isclose
from random import Random

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from knockon.schema import FEATURES
from knockon.training.models.default_examples import IS_WAITING, sampled_rows
from knockon.training.split import Split
from tests.features.reference.inputs import all_inputs, rows_of_month
from tests.features.reference.network import MONTHS, make_flights
from tests.features.reference.source_rows import bts_row, lcd_row
from tests.features.reference.stations import make_reports
from tests.features.reference.tafs import iem_rows, make_tafs
from tests.features.reference.weather import Weather
from tests.support import built, stored

SEED = 1
SAMPLED_ROWS = 2000
ROW_KEY = ["flight_date", "carrier", "flight_number", "origin", "dest", "horizon_min"]
INPUTS = [column.name for column in FEATURES.columns if column.name not in (*ROW_KEY, "cutoff_utc", "sched_dep_utc")]


@pytest.fixture(scope="module")
def flights():
    return make_flights(SEED)


@pytest.fixture(scope="module")
def reports():
    return make_reports(SEED)


@pytest.fixture(scope="module")
def tafs():
    return make_tafs(SEED)


@pytest.fixture(scope="module")
def home(tmp_path_factory, flights, reports, tafs):
    return built(
        tmp_path_factory.mktemp("inputs"),
        [bts_row(flight) for flight in flights],
        [lcd_row(report) for report in reports],
        tafs=iem_rows(tafs),
        months=MONTHS,
        derive=["airport_status", "features"],
    )


@pytest.fixture(scope="module")
def actual(home):
    """The inputs that the pipeline stores, by row key."""
    rows = stored(home, f"select {', '.join(ROW_KEY + INPUTS)} from features")
    return {row[: len(ROW_KEY)]: dict(zip(INPUTS, row[len(ROW_KEY) :], strict=True)) for row in rows}


@pytest.fixture(scope="module")
def reference_rows(flights):
    return {
        (*flight.key, horizon): (visible, flight, horizon)
        for month in MONTHS
        for visible, flight, horizon in rows_of_month(flights, month)
    }


@pytest.fixture(scope="module")
def expected(reference_rows, reports, tafs):
    """The reference's inputs by row key. It is too slow for all rows, so it gets a sample."""
    weather = Weather(reports)
    sample = Random(SEED).sample(list(reference_rows), SAMPLED_ROWS)
    return {key: all_inputs(weather, tafs, *reference_rows[key]) for key in sorted(sample)}


def agrees(name, actual, expected):
    if isinstance(actual, float) and expected is not None:
        # Floats are stored in single precision, and route_lost_min is the difference between two block times.
        return isclose(actual, expected, rel_tol=1e-5, abs_tol=3e-5 if name == "route_lost_min" else 1e-6)
    return actual == expected


def test_the_rows_are_the_flights_still_on_the_gate_at_each_cutoff(actual, reference_rows):
    assert actual.keys() == reference_rows.keys()


def test_the_reference_has_exactly_the_declared_inputs(expected):
    assert set(next(iter(expected.values()))) == set(INPUTS)


def test_every_input_varies_in_the_compared_rows(expected):
    constant = [name for name in INPUTS if len({row[name] for row in expected.values()} - {None}) < 2]
    assert constant == []


@pytest.mark.parametrize("name", INPUTS)
def test_input_equals_the_reference(actual, expected, name):
    differences = [
        f"{' '.join(map(str, key))}: stored {actual[key][name]!r}, expected {row[name]!r}"
        for key, row in expected.items()
        if not agrees(name, actual[key][name], row[name])
    ]
    if differences:
        pytest.fail("\n".join([f"{name} differs in {len(differences)} of {len(expected)} rows:", *differences[:5]]))


def test_training_rows_at_any_lead_time_and_overdue_equal_the_reference(home, reference_rows, reports, tafs):
    first, last = min(reference_rows)[0], max(reference_rows)[0]
    rows = pa.concat_tables(sampled_rows(home, Split(first, first, last, last), 10**6)).filter(IS_WAITING)
    weather, leads = Weather(reports), set(rows["horizon_min"].to_pylist())
    assert len(leads) > 1000
    assert min(leads) < -60
    for is_chosen in (pc.field("horizon_min") <= 0, pc.field("horizon_min") > 0):
        for row in Random(SEED).sample(rows.filter(is_chosen)[:3000].to_pylist(), 100):
            visible, flight, _ = reference_rows[*(row[name] for name in ROW_KEY[:-1]), 1440]
            wanted = all_inputs(weather, tafs, visible, flight, row["horizon_min"])
            assert [name for name in INPUTS if not agrees(name, row[name], wanted[name])] == []
