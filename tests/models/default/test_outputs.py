import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knockon.models.calibration import sigmoid
from knockon.models.default.distribution import Bins, Distribution
from knockon.models.default.encoding import simulate_outages
from knockon.models.default.input_groups import InputGroups
from knockon.models.target import DEPARTURE
from knockon.schema.inputs import INPUT_TRAITS

BINS = Bins(DEPARTURE)


@given(st.integers(0, 2**32 - 1), st.floats(0.1, 30), st.integers(-900, 1440))
def test_chances_percentiles_and_the_mean_never_disagree(seed, spread, horizon):
    rng = np.random.default_rng(seed)
    late, bins = (rng.normal(0, spread, shape).astype(np.float32) for shape in (50, (50, len(BINS.middles))))
    found = Distribution.of(BINS, late, bins, np.full(50, horizon, np.float32)).summary()
    chances = np.stack([np.ones(50), found["p_late"], found["p_over_60"], found["p_over_180"], np.zeros(50)])
    ranks = np.stack([np.full(50, -horizon), *(found[f"delay_p{rank}_min"] for rank in (10, 50, 90))])
    assert (np.diff(chances, axis=0) <= 0).all()
    assert (np.diff(ranks, axis=0) >= 0).all()
    assert (found["delay_mean_min"] > -horizon).all()
    for minutes, chance in zip((15, 60, 180), chances[1:], strict=False):
        for level, rank in zip((0.9, 0.5, 0.1), ranks[1:], strict=True):
            is_clear = abs(chance - level) > 1e-4
            assert ((rank > minutes) == (chance > level))[is_clear].all()
    if horizon > 30:
        assert found["p_late"] == pytest.approx(sigmoid(late), abs=1e-5)


def test_a_simulated_outage_blanks_every_input_that_is_made_from_the_weather():
    names = ["origin_wind_speed_ms", "turn_x_severity", "dep_hour"]
    groups = InputGroups.of(names, INPUT_TRAITS)
    wind, interaction, hour = np.isnan(simulate_outages(np.ones((2000, 3)), groups, np.random.default_rng(0))).T
    assert 0.05 < wind.mean() < 0.11
    assert interaction[wind].all()
    assert not hour.any()
