"""An aircraft's day as a diagram of time against airport."""

from collections.abc import Sequence
from typing import Any

from knockon.report.figures import GREY, RED, Figure, Row, axis, figure, line, text

HOW_TO_READ = (
    "Each line is one flight, from leaving the gate to reaching the next; between them the aircraft is on the ground. "
    "The further a solid line lies to the right of its dotted one, the later that flight was."
)


def aircraft_day(legs: Sequence[Row]) -> Figure:
    """Each leg is a line of its own, since joining them would draw flights that nobody flew."""

    def name(leg: Row) -> str:
        return text(
            f"{leg['carrier']}{leg['flight_number']} {leg['origin']}-{leg['dest']} left {leg['dep_delay_min']:+} min"
        )

    def lines(title: str, shown: Sequence[Row], start: str, end: str, **style: object) -> Figure:
        points: list[tuple[Any, ...]] = []
        for leg in shown:
            points += [
                (leg[start], text(leg["origin"]), name(leg)),
                (leg[end], text(leg["dest"]), name(leg)),
                (None,) * 3,
            ]
        x, y, labels = ([point[index] for point in points] for index in range(3))
        return line(title, x, y, line=style, hovertext=labels, hoverinfo="text")

    first, diverted = legs[0], [leg for leg in legs if leg["is_diverted"] or not leg["arr_utc"]]
    traces = [
        lines("Scheduled", legs, "sched_dep_utc", "sched_arr_utc", color=GREY, dash="dot"),
        lines("Flown", [leg for leg in legs if leg["arr_utc"]], "dep_utc", "arr_utc", color=RED),
    ]
    if diverted:
        x, y = [leg["dep_utc"] for leg in diverted], [text(leg["origin"]) for leg in diverted]
        marker = {"symbol": "x", "size": 12, "color": "black"}
        labels = {"hovertext": [name(leg) for leg in diverted], "hoverinfo": "text"}
        traces.append(line("Left, and was diverted or has no arrival", x, y, mode="markers", marker=marker, **labels))
    when = f"{first['flight_date']}, during the worst event" if first["is_in_event"] else first["flight_date"]
    title = f"{first['carrier']} {first['tail']} on {when}: {first['day_inherited_min']:,.0f} inherited minutes"
    x_axis = axis("Time, UTC", type="date", tickformat="%H:%M")
    return figure(title, traces, x_axis, axis(type="category"), HOW_TO_READ, height=250)
