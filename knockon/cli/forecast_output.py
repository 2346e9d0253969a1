"""What `forecast` and `explain` print."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knockon.cli.printing import print_line, print_table
from knockon.errors import UserError
from knockon.live.aircraft import follows
from knockon.live.arguments import FlightName
from knockon.live.forecast import LiveForecast
from knockon.live.notes import listed
from knockon.live.replan import next_named
from knockon.models.target import PERCENTILES
from knockon.schema import FEATURES

Row = Mapping[str, Any]
STRONGEST_INPUTS = 8
MOST_AIRBORNE = 5


def flight_name(row: Row) -> str:
    return f"{row['carrier']}{row['flight_number']} {row['origin']}-{row['dest']}"


def percent(chance: float) -> str:
    """A chance is shown as 100% only if the event has already happened."""
    return ">99%" if 0.99 < chance < 1 else "<1%" if chance < 0.01 else f"{chance:.0%}"


def _clock(due: datetime, delay_min: float) -> str:
    return f"{due + timedelta(minutes=delay_min):%H:%M}"


def _departure(row: Row) -> str:
    return (
        f"late {percent(row['p_late'])}, over 1 h {percent(row['p_over_60'])}, over 3 h {percent(row['p_over_180'])}, "
        f"cancelled {row['p_cancel']:.1%}; delay {row['delay_p50_min']:.0f} min "
        f"(80% within {row['delay_p10_min']:.0f} to {row['delay_p90_min']:.0f}, mean {row['delay_mean_min']:.0f})"
    )


def _arrival(row: Row) -> str:
    if "p_arr_late" not in row:
        return "not forecast by this model"
    low, median, high = (_clock(row["sched_arr_utc"], row[f"arr_delay_p{rank}_min"]) for rank in PERCENTILES)
    return (
        f"late {percent(row['p_arr_late'])}; at {median} UTC, {row['arr_delay_p50_min']:+.0f} min "
        f"(80% within {low} to {high})"
    )


def _cases(cases: pa.Table) -> str:
    described = (
        f"{flight_name(case)} on {case['flight_date']}, {case['dep_delay_min']:+} min" for case in cases.to_pylist()
    )
    return "; ".join(described) or "none"


def _heading(row: Row) -> str:
    status = "" if row["status"] == "scheduled" else f", {row['status']}"
    return f"{flight_name(row)}, due {row['sched_dep_utc']:%Y-%m-%d %H:%M} UTC, {row['tail'] or 'no tail'}{status}"


def _forecast_lines(row: Row, cases: pa.Table) -> list[str]:
    lines = [f"Warning: {row['warning']}"] if row["warning"] else []
    lines += [f"Departure: {_departure(row)}", f"Arrival: {_arrival(row)}"]
    lines.append(f"At stake: {row['at_stake_min']:.0f} min, {row['knock_on_min']:.0f} of them on later legs")
    return [*lines, f"Why: {row['reasons']}", f"Like: {_cases(cases)}"]


def print_riskiest(live: LiveForecast, predictions: pa.Table, count: int) -> None:
    """The flights with most minutes at stake, one for each aircraft, and then what became of the others."""
    late = predictions["p_late"].to_numpy().sum() if predictions.num_rows else 0
    print(
        f"As of {live.as_of:%Y-%m-%d %H:%M} UTC, {predictions.num_rows:,} flights have yet to depart, "
        f"and about {late:,.0f} should leave late."
    )
    if predictions.num_rows:
        by_stake = np.argsort(-predictions["at_stake_min"].to_numpy(), kind="stable")
        _, firsts = np.unique(np.cumsum(~follows(live.rows))[by_stake], return_index=True)
        order = by_stake[np.sort(firsts)[:count]]
        print("These have most minutes at stake, beyond what the file shows; an aircraft is listed once:")
        for row, cases in zip(predictions.take(order).to_pylist(), live.similar_cases(order, predictions), strict=True):
            print_line(_heading(row), after_blank=True)
            for line in _forecast_lines(row, cases):
                print_line(f"  {line}")
    if (arrivals := live.arrivals).num_rows:
        print_line(f"{arrivals.num_rows:,} flight(s) are airborne. The latest:", after_blank=True)
        delay = "arr_delay_p50_min" if live.model.en_route else "left_delay_min"
        for row in arrivals.sort_by([(delay, "descending")])[: min(count, MOST_AIRBORNE)].to_pylist():
            print_line(f"  {flight_name(row)} left {row['left_delay_min']:+} min; arrival {_arrival(row)}")
    for status in ("cancelled", "diverted"):
        if names := [flight_name(row) for row in live.stopped.filter(pc.field("status") == status).to_pylist()]:
            print_line(f"{len(names):,} flight(s) are {status}: {listed(names)}", after_blank=True)


def print_rotation(legs: Sequence[Row], flight: Row) -> None:
    print_line(f"The day of {flight['tail'] or 'this flight, which has no tail'}, in hindsight (minutes):")
    rows = [
        (
            ">" if leg["sched_dep_utc"] == flight["sched_dep_utc"] else "",
            flight_name(leg),
            f"{leg['sched_dep_utc']:%m-%d %H:%M}",
            "cancelled" if leg["is_cancelled"] else leg["dep_delay_min"],
            leg["inherited"],
            leg["new_min"],
            "diverted" if leg["is_diverted"] else leg["arr_delay_min"],
        )
        for leg in legs
    ]
    print_table(["", "flight", "due, UTC", "left", "inherited", "new", "arrived"], rows, right_aligned=range(3, 7))


def print_flight(live: LiveForecast, name: FlightName, day: date | None) -> None:
    """One flight: what was known, the forecast, its reasons and similar cases."""
    known_at = f"as known at {live.as_of:%Y-%m-%d %H:%M} UTC"
    if (index := next_named(live.airborne, name, day)) is not None:
        [row] = live.arrivals.take([index]).to_pylist()
        print_line(f"{_heading(row)}, {known_at}", after_blank=True)
        print_line(f"It left {row['left_delay_min']:+} min. Arrival: {_arrival(row)}")
    elif (index := next_named(live.rows, name, day)) is not None:
        predictions = live.predictions()
        [row] = predictions.take([index]).to_pylist()
        print_line(f"{_heading(row)}, {known_at}", after_blank=True)
        _print_inputs(live, index)
        print()
        for line in _forecast_lines(row, *live.similar_cases([index], predictions)):
            print_line(line)
        if "arr_delay_mean_min" in row:
            print_line(_en_route(row, *live.rows.take([index]).to_pylist()))
    elif (index := next_named(live.stopped, name, day)) is not None:
        print_line(f"{_heading(*live.stopped.take([index]).to_pylist())}, {known_at}", after_blank=True)
    else:
        raise UserError(f"{name} is not among the flights that have yet to depart or arrive")
    print_line(f"Model: default {live.version.name}")


def _en_route(forecast: Row, known: Row) -> str:
    lost = forecast["arr_delay_mean_min"] - forecast["delay_mean_min"]
    usual = "" if known["route_lost_min"] is None else f"; on this route it is usually {known['route_lost_min']:+.0f}"
    return f"En route: {lost:+.0f} min against the scheduled {known['sched_block_min']}{usual}"


def _print_inputs(live: LiveForecast, index: int) -> None:
    rows, model = live.rows.take([index]), live.model
    [known] = rows.to_pylist()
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
    [effects] = model.attributions(model.matrix(rows))
    meanings = {column.name: column.meaning for column in FEATURES.columns}
    inputs = []
    for column in np.argsort(-abs(effects))[:STRONGEST_INPUTS]:
        name = model.inputs.names[column]
        value = f"{known[name]:.4g}" if isinstance(known[name], float) else known[name]
        inputs.append((name, value, f"{effects[column]:+.2f}", meanings[name]))
    print()
    print_table(["input", "value", "log odds", "meaning"], inputs, right_aligned=[1, 2])
