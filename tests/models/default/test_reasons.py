import re

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from knockon.models.default.distribution import Bins, Distribution
from knockon.models.default.reasons import EVIDENCE, INBOUND_STATES, THEMES, minutes_by_theme, reasons_in_words
from knockon.models.target import DEPARTURE
from knockon.models.traits import Theme

BINS = Bins(DEPARTURE)


def row(figure=None, ready=None, state="airborne", horizon=60):
    inbound = {"carrier": "AA", "inbound_flight_number": 7, "inbound_origin": "ORD", "prev1_state": state}
    figures = {name: figure for name, _ in EVIDENCE.values()} | {"ready_delay_min": ready, "horizon_min": horizon}
    return pa.table({name: [value] for name, value in (inbound | figures).items()})


def by_theme(**values):
    return np.array([[values.get(theme.name, 0) for theme in Theme]], float)


def reasons(effects, late_logit, rows):
    horizon = rows["horizon_min"].to_numpy().astype(np.float32)
    forecast = Distribution.of(BINS, np.float32([late_logit]), -np.float32([BINS.middles]) / 40, horizon)
    return reasons_in_words(minutes_by_theme(effects, forecast, rows), rows)[0].as_py()


def test_reasons_are_the_strongest_themes_in_minutes():
    minutes = by_theme(ROTATION=-3.2, ORIGIN_WEATHER=9, ORIGIN_TRAFFIC=2, SCHEDULE=1)
    assert reasons_in_words(minutes, row(figure=24, ready=-20)).to_pylist() == [
        "the weather at the origin (+9 min); inbound AA7 from ORD is on its way, with 20 min to spare (-3 min); "
        "departures here are leaving 24 min late (+2 min)"
    ]
    assert reasons_in_words(by_theme(SCHEDULE=0.4), row()).to_pylist() == ["nothing stands out"]


@given(st.sampled_from(THEMES), st.integers(-99, 99), st.integers(-99, 99), st.sampled_from([*INBOUND_STATES, "none"]))
def test_no_figure_contradicts_its_effect(theme, minutes, figure, state):
    [words] = reasons_in_words(by_theme(**{theme.name: minutes}), row(figure, figure, state)).to_pylist()
    assert not re.search(r"(early|on time|to spare) \(\+|min late \(-|[@#]", words)


def test_an_overdue_flight_is_put_down_to_its_wait():
    assert reasons(by_theme(SCHEDULE=3), 2, row(horizon=-780)) == "overdue on its gate (+780 min)"


def test_a_themes_minutes_are_what_the_expected_delay_would_lose_without_it():
    def mean(late_logit):
        return Distribution.of(
            BINS, np.float32([late_logit]), -np.float32([BINS.middles]) / 40, np.float32([60])
        ).mean()

    expected = round((mean(0.5) - mean(-1)).item())
    assert reasons(by_theme(DEST_WEATHER=1.5), 0.5, row()) == f"the weather at the destination (+{expected} min)"
