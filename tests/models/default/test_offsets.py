import numpy as np
import pytest

from knockon.models.calibration import sigmoid
from knockon.models.default.offsets import RecentArrivals, RecentForecasts

NOW = 60 * 500_000


def chance_after(*late_shares, flights=2000, horizon=360, cutoff=NOW):
    """Where a chance of 0.2 goes after days with these shares of late flights, the latest first."""
    late = np.concatenate([np.arange(flights) % 100 < share * 100 for share in late_shares])
    known_at, everywhere = NOW - np.arange(len(late)) * 1440 / flights, np.ones(len(late))
    recent = RecentForecasts(0.2 * everywhere, late, horizon * everywhere, known_at, everywhere > 0)
    return sigmoid(np.log(0.25) + recent.offsets(np.array([cutoff]), np.array([horizon]))).item()


def test_it_follows_a_season_in_full():
    assert chance_after(*[0.26] * 7) == pytest.approx(0.26, abs=0.01)
    assert chance_after(*[0.15] * 7) == pytest.approx(0.15, abs=0.01)


def test_one_day_moves_it_about_half_way_and_a_past_storm_not_at_all():
    assert chance_after(0.3) == pytest.approx(0.25, abs=0.01)
    assert chance_after(0.2, 0.6, *[0.2] * 5) == pytest.approx(0.2, abs=0.001)


def test_a_few_flights_move_it_little():
    assert chance_after(1, flights=5) < 0.22


def test_it_uses_only_what_was_known_as_the_cutoffs_hour_began():
    assert chance_after(0.9, 0.2, cutoff=NOW - 1440 + 59) == pytest.approx(0.2, abs=0.001)


def test_the_time_en_route_follows_the_past_days_mean_error_and_no_later_one():
    known_at = NOW + np.arange(-8000, 8000)
    recent = RecentArrivals(np.where(known_at <= NOW, 3, 50), known_at)
    assert recent.offsets(np.array([NOW + 59, NOW - 4000, NOW - 9000])) == pytest.approx([2.76, 0, 0], abs=0.01)
