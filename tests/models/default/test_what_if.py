import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from knockon.models.default.distribution import Bins, Distribution
from knockon.models.default.what_if import Hold, impose
from knockon.models.target import DEPARTURE

BINS = Bins(DEPARTURE)


@given(st.integers(0, 999), st.lists(st.integers(0, 600), min_size=2, max_size=2).map(sorted), st.booleans())
def test_a_longer_delay_or_hold_never_lowers_a_forecast(seed, minutes, is_hold):
    rng, first = np.random.default_rng(seed), np.arange(5) == 0
    logits = (rng.normal(0, 2, shape).astype(np.float32) for shape in (5, (5, len(BINS.middles))))
    before, slack = Distribution.of(BINS, *logits, np.full(5, 60, np.float32)), rng.uniform(0, 60, 5)

    def after(length):
        hold = Hold(np.arange(5) % 2 == 0, -100.0 * np.arange(5), length - 100.0 * np.arange(5))
        _, changes = impose(
            before, first * (20 if is_hold else length), np.full(5, np.nan), [hold] if is_hold else [], ~first, slack
        )
        return np.stack(list(changes.values()))

    assert (after(minutes[1]) >= after(minutes[0]) - 1e-3).all()
