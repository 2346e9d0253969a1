"""What `forecast` and `explain` print."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from knockon.cli.printing import print_line, print_table
from knockon.live.forecast import LiveForecast
from knockon.rules import LATE_MIN
from knockon.schema import FEATURES

Row = Mapping[str, Any]
STRONGEST_INPUTS = 8


def _name(row: Row) -> str:
    return f"{row['carrier']}{row['flight_number']} {row['origin']}-{row['dest']}"


def percent(chance: float) -> str:
    """A chance is shown as 100% only if the event has already happened."""
    return ">99%" if 0.99 < chance < 1 else "<1%" if chance < 0.01 else f"{chance:.0%}"


def _summary(row: Row) -> str:
    return (
        f"late {percent(row['p_late'])}, over 1 h {percent(row['p_over_60'])}, over 3 h {percent(row['p_over_180'])}, "
        f"cancelled {row['p_cancel']:.1%}; delay {row['delay_p50_min']:.0f} min "
        f"(80% within {row['delay_p10_min']:.0f} to {row['delay_p90_min']:.0f}, mean {row['delay_mean_min']:.0f})"
    )


def _cases(cases: Sequence[Row]) -> str:
    return (
        "; ".join(f"{_name(case)} on {case['flight_date']}, {case['dep_delay_min']:+} min" for case in cases) or "none"
    )


def print_riskiest(live: LiveForecast, predictions: pa.Table, count: int) -> None:
    """Flights that are overdue by enough are certain to be late, so they are counted and not listed."""
    chance, is_undecided = predictions["p_late"].to_numpy(), predictions["horizon_min"].to_numpy() > -LATE_MIN
    print(
        f"As of {live.as_of:%Y-%m-%d %H:%M} UTC, {len(chance):,} flights have yet to depart, "
        f"and about {chance.sum():,.0f} should leave late."
    )
    if is_undecided.any() and not is_undecided.all():
        print(f"{(~is_undecided).sum():,} are already late on their gates. The riskiest of the others:")
    order = np.lexsort((-predictions["delay_mean_min"].to_numpy(), -chance.round(2), ~is_undecided))[:count]
    for row, cases in zip(predictions.take(order).to_pylist(), live.take(order).similar_cases(), strict=True):
        print_line(
            f"{_name(row)}, due {row['sched_dep_utc']:%Y-%m-%d %H:%M} UTC, {row['tail'] or 'no tail'}", after_blank=True
        )
        for line in (_summary(row), f"Why: {row['reasons']}", f"Like: {_cases(cases)}"):
            print_line(f"  {line}")


def print_changes(predictions: pa.Table, count: int) -> None:
    added = predictions["added_min"].to_numpy()
    more_late = (predictions["p_late"].to_numpy() - predictions["p_late_before"].to_numpy()).sum()
    print(
        f"The what-if adds {added.sum():,.0f} minutes of expected delay, with a minute "
        f"or more on {(added >= 1).sum():,} "
        f"flight(s), and {more_late:,.1f} late departures.\n"
    )
    most = predictions.take(np.argsort(-added, kind="stable")[: min(count, (added >= 0.5).sum())])
    rows = [
        (
            _name(row),
            row["tail"],
            f"{row['sched_dep_utc']:%m-%d %H:%M}",
            f"{percent(row['p_late_before'])} -> {percent(row['p_late'])}",
            f"{row['delay_p50_before_min']:.0f} -> {row['delay_p50_min']:.0f}",
            f"{row['added_min']:.0f}",
        )
        for row in most.sort_by([("tail", "ascending"), ("sched_dep_utc", "ascending")]).to_pylist()
    ]
    print_table(["flight", "tail", "due, UTC", "late", "median delay", "added min"], rows, right_aligned=range(3, 6))


def print_rotation(legs: Sequence[Row], flight: Row) -> None:
    print_line(f"The day of {flight['tail'] or 'this flight, which has no tail'}, in hindsight (minutes):")
    rows = [
        (
            ">" if leg["sched_dep_utc"] == flight["sched_dep_utc"] else "",
            _name(leg),
            f"{leg['sched_dep_utc']:%m-%d %H:%M}",
            "cancelled" if leg["is_cancelled"] else leg["dep_delay_min"],
            leg["inherited"],
            leg["new_min"],
            "diverted" if leg["is_diverted"] else leg["arr_delay_min"],
        )
        for leg in legs
    ]
    print_table(["", "flight", "due, UTC", "left", "inherited", "new", "arrived"], rows, right_aligned=range(3, 7))


def print_flight(live: LiveForecast) -> None:
    """One flight: what was known, the forecast, its reasons and similar cases."""
    [known], [forecast], model = live.rows.to_pylist(), live.predictions().to_pylist(), live.model
    print_line(
        f"{_name(known)}, due {known['sched_dep_utc']:%Y-%m-%d %H:%M} UTC, as known at {live.as_of:%Y-%m-%d %H:%M} UTC",
        after_blank=True,
    )
    legs = [
        (back, *(known[f"prev{back}_{fact}"] for fact in ("state", "gap_min", "dep_delay_min", "arr_delay_min")))
        for back in (3, 2, 1)
        if known[f"prev{back}_state"] != "none"
    ]
    if legs:
        print()
        print_table(
            ["legs back", "state", "due in, min before", "left or overdue", "arrived"],
            legs,
            right_aligned=[0, 2, 3, 4],
        )
    [effects] = model.attributions(model.matrix(live.rows))
    meanings = {column.name: column.meaning for column in FEATURES.columns}
    inputs = []
    for index in np.argsort(-abs(effects))[:STRONGEST_INPUTS]:
        name = model.inputs.names[index]
        value = f"{known[name]:.4g}" if isinstance(known[name], float) else known[name]
        inputs.append((name, value, f"{effects[index]:+.2f}", meanings[name]))
    print()
    print_table(["input", "value", "log odds", "meaning"], inputs, right_aligned=[1, 2])
    print_line(f"Forecast: {_summary(forecast)}", after_blank=True)
    print_line(f"Why: {forecast['reasons']}")
    print_line(f"Like: {_cases(live.similar_cases()[0])}")
    print_line(f"Model: default {live.version.name}")
