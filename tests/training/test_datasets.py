from datetime import date

import pytest

from knockon.models.inputs import folds_of
from knockon.models.target import DEPARTURE
from knockon.schema.inputs import INPUT_TRAITS
from knockon.training.datasets import labelled_rows


@pytest.fixture(scope="module")
def rows(small_home):
    return labelled_rows(small_home, DEPARTURE, (date(2024, 2, 18), date(2024, 3, 9)), 10**6)


def test_a_flights_horizons_share_a_fold(rows):
    pairs = set(zip(rows["flight_id"].to_pylist(), folds_of(rows), strict=True))
    assert len(pairs) == len(rows["flight_id"].unique())
    assert {fold for _, fold in pairs} == set(range(5))


def test_no_label_can_be_read_as_an_input(rows):
    labels = {
        "delay_min",
        "dep_delay_min",
        "prev_arr_delay_min",
        "actual_turn_min",
        "sched_turn_min",
        "is_swapped",
        "aircraft_day",
    }
    assert labels <= set(rows.column_names) - set(INPUT_TRAITS)
