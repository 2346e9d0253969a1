import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knockon.models.calibration import sigmoid
from knockon.models.default.distribution import Bins, Distribution
from knockon.models.default.encoding import simulate_outages
from knockon.models.default.input_groups import InputGroups
from knockon.models.default.logit_offset import logit_offset
from knockon.models.default.reasons import EVIDENCE, reasons_in_words
from knockon.models.target import DEPARTURE
from knockon.models.traits import Theme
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


def test_reasons_are_the_strongest_themes_in_words():
    effects = np.zeros((1, len(Theme)), np.float32)
    for name, effect in (("horizon_min", 3), ("prev1_gap_min", -1), ("origin_visibility_km", 0.7), ("dep_hour", 0.1)):
        effects += effect * InputGroups.of([name], INPUT_TRAITS).theme_matrix
    rows = pa.table({evidence.input: [-20.0] for evidence in EVIDENCE.values()})
    assert reasons_in_words(effects, rows).to_pylist() == [
        "the aircraft has 20 min to spare (odds /2.7); the weather at the origin (odds x2)"
    ]


def chance_after(*late_shares, flights=1000):
    """Where a chance of 0.2 goes after days with these shares of late flights, the latest first."""
    late = np.concatenate([np.arange(flights) < share * flights for share in late_shares])
    ages = np.arange(len(late)) / flights
    return sigmoid(np.log(0.25) + logit_offset(np.full(len(late), 0.2), late, ages))


def test_the_offset_follows_a_season_but_not_a_storm():
    assert chance_after(*[0.3] * 7) == pytest.approx(0.3, abs=0.001)
    assert chance_after(*[0.1] * 7) == pytest.approx(0.1, abs=0.001)
    assert chance_after(0.6, *[0.2] * 6) == pytest.approx(0.2, abs=0.001)
    assert 0.2 < chance_after(*[0.3] * 3) < 0.25


def test_the_offset_is_zero_after_too_few_days_or_flights():
    assert chance_after(0.3, 0.3) == chance_after(*[0.3] * 7, flights=40) == pytest.approx(0.2)
