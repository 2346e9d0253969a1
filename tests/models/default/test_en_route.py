import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knockon.models.default.distribution import Bins, Distribution
from knockon.models.default.en_route import CLASSES, EnRouteModel
from knockon.models.target import DEPARTURE

BINS = Bins(DEPARTURE)


def losing(minutes, scale):
    """A model by which every flight loses a logistic amount around these minutes."""

    class Fixed(EnRouteModel):
        def _parameters(self, rows):
            return np.tile(np.float32([[0], [minutes], [np.log(scale)]]), (rows.num_rows, CLASSES, 1, 1))

    return Fixed(None)


@given(st.integers(0, 999), st.integers(-25, 25), st.integers(-600, 1440))
def test_the_arrival_is_the_departure_plus_the_time_lost(seed, lost, horizon):
    rng = np.random.default_rng(seed)
    logits = rng.normal(0, 1, (1, len(BINS.middles))) - abs(BINS.middles) / 30
    departure = Distribution.of(BINS, np.float32(rng.normal(0, 2, 1)), np.float32(logits), np.float32([horizon]))
    arrival = losing(lost - 2, 4).arrival(pa.table({"flight": [1]}), departure, np.float32([2]))
    outcomes = np.array([departure.quantile(each) for each in (np.arange(200) + 0.5) / 200]).round()
    sums = (outcomes + rng.logistic(lost, 4, 500)).round()
    assert arrival.chance_above(14).item() == pytest.approx((sums >= 15).mean(), abs=0.05)
    assert arrival.mean().item() == pytest.approx(departure.mean().item() + lost, abs=2)


@given(st.integers(-10, 900), st.integers(0, 290))
def test_a_flight_under_way_arrives_after_the_cutoff(left, since):
    rows = pa.table({"left_delay_min": [left], "since_off_block_min": [since], "sched_block_min": [120]})
    found = losing(-5, 4).arrival_under_way(rows).summary()
    low, median, high = (found[f"arr_delay_p{rank}_min"].item() for rank in (10, 50, 90))
    assert left + since - 120 < low <= median <= high
    assert 0 <= found["p_arr_late"].item() <= 1
    if since < 90:
        assert median == pytest.approx(left - 5, abs=1)


def test_the_mean_time_lost():
    assert losing(7, 3).mean_lost(pa.table({"flight": [1]}), np.float32([0])).item() == pytest.approx(7, abs=0.05)
