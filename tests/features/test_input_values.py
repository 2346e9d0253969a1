"""The value of every model input, against a plain Python reference on a seeded network."""

from math import isclose
from random import Random

import pytest

from knockon.schema import FEATURES
from tests.features.reference.inputs import all_inputs, rows_of_month
from tests.features.reference.network import MONTHS, make_flights
from tests.features.reference.source_rows import bts_row, lcd_row
from tests.features.reference.stations import make_reports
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
def actual(tmp_path_factory, flights, reports):
    """The inputs that the pipeline stores, by row key."""
    home = built(
        tmp_path_factory.mktemp("inputs"),
        [bts_row(flight) for flight in flights],
        [lcd_row(report) for report in reports],
        months=MONTHS,
        derive=["airport_status", "features"],
    )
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
def expected(reference_rows, reports):
    """The reference's inputs by row key. It is too slow for all rows, so it gets a sample."""
    weather = Weather(reports)
    sample = Random(SEED).sample(list(reference_rows), SAMPLED_ROWS)
    return {key: all_inputs(weather, *reference_rows[key]) for key in sorted(sample)}


def agrees(actual, expected):
    if isinstance(actual, float) and expected is not None:
        # Floats are stored in single precision.
        return isclose(actual, expected, rel_tol=1e-5, abs_tol=1e-6)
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
        if not agrees(actual[key][name], row[name])
    ]
    if differences:
        pytest.fail("\n".join([f"{name} differs in {len(differences)} of {len(expected)} rows:", *differences[:5]]))
