"""Charts of what happened."""

import math
from collections.abc import Sequence
from datetime import datetime, time, timedelta

from knockon.report.figures import (
    BLUE,
    GREEN,
    ORANGE,
    RED,
    Figure,
    Row,
    axis,
    bars,
    column,
    figure,
    grouped,
    line,
    text,
)
from knockon.sources.airports import airports as known_airports

ROLES = {"generating": RED, "passing_on": ORANGE, "absorbing": GREEN}
NAMED_AIRPORTS, BUSIEST = 14, 30
NEAR_DEGREES = 0.7  # closer airports overlap on the map
BANDS = ["001-015", "016-030", "031-060", "061-090", "091-120"]


def date_axis(days: int) -> Figure:
    return axis(type="date") | ({"dtick": 86_400_000, "tickformat": "%a %-d %b"} if days < 15 else {})


def timeline(days: Sequence[Row], events: Sequence[Row]) -> Figure:
    dates = column(days, "flight_date")
    traces = [
        bars(name, dates, [round(day[count] / day["flights"], 4) for day in days], colour)
        for name, count, colour in (("Left late", "late_departures", BLUE), ("Cancelled", "cancellations", RED))
    ]
    half = timedelta(hours=12)
    shapes = [
        {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "fillcolor": ORANGE, "opacity": 0.35, "layer": "below"}
        | {
            "x0": datetime.combine(event["first_day"], time()) - half,
            "x1": datetime.combine(event["last_day"], time()) + half,
        }
        | {"line": {"width": 0}, "name": "Extreme event", "showlegend": event is events[0]}
        for event in events
    ]
    x = date_axis(len(days))
    y = axis("Share of scheduled flights", tickformat=".0%")
    return figure(
        "Day by day", traces, x, y, is_wide=True, barmode="stack", shapes=shapes, bargap=0.15 if len(days) < 100 else 0
    )


def by_hour(hours: Sequence[Row]) -> Figure:
    busy = [hour for hour in hours if hour["flights"] >= 0.002 * sum(column(hours, "flights"))]
    traces = [
        bars(name, column(busy, "hour"), column(busy, minutes), colour)
        for name, minutes, colour in (
            ("New", "new_min", BLUE),
            ("Inherited from earlier legs", "inherited_min", ORANGE),
        )
    ]
    return figure(
        "Delay by hour",
        traces,
        axis("Local hour of departure", dtick=2),
        axis("Minutes late per flight"),
        barmode="stack",
    )


def sources(airports: Sequence[Row]) -> Figure:
    top = sorted(airports, key=lambda row: row["knock_on_min"])[-12:]
    hours = [round(row["knock_on_min"] / 60, 1) for row in top]
    trace = bars("", hours, column(top, "airport"), ORANGE, orientation="h")
    return figure(
        "Where inherited delay began", [trace], axis("Hours of delay to later flights"), axis(type="category", dtick=1)
    )


def new_delay(airports: Sequence[Row]) -> Figure:
    """Among the busiest, since one bad day would put a small airport at the top."""
    top = sorted(airports[:BUSIEST], key=lambda row: row["generated_min"] / row["departures"])[-12:]
    minutes = [round(row["generated_min"] / row["departures"], 1) for row in top]
    trace = bars("", minutes, column(top, "airport"), BLUE, orientation="h")
    title = f"Most new delay, among the {len(airports[:BUSIEST])} busiest airports"
    return figure(title, [trace], axis("New minutes per departure"), axis(type="category", dtick=1))


def _map_position(latitude: float, longitude: float) -> tuple[float, float]:
    """Alaska, Hawaii and the islands are moved in below the other states, as on most maps."""
    east = longitude - 360 if longitude > 0 else longitude
    if latitude > 50:
        return 22 + (latitude - 52) * 0.38, -119 + (east + 152) * 0.24
    if east < -150:
        scale = 1 if latitude > 18 else 0.06  # the Pacific islands are drawn close to Hawaii
        return 23.5 + (latitude - 20.5) * scale, -107 + (east + 157) * scale
    return (latitude + 5.5, east - 8) if latitude < 20 else (latitude, east)


def _neighbourhoods(airports: Sequence[Row]) -> list[list[Row]]:
    """Airports that overlap on the map share one label, the busiest first, since no pointer could tell them apart."""
    groups: list[list[Row]] = []
    places: list[tuple[float, float]] = []
    for row in airports:
        place = _map_position(row["latitude"], row["longitude"])
        near = next(
            (group for group, at in zip(groups, places, strict=True) if math.dist(at, place) < NEAR_DEGREES), []
        )
        if not near:
            groups.append(near)
            places.append(place)
        near.append(row)
    return groups


def _summary(row: Row) -> str:
    each = row["generated_min"] / row["departures"]
    return f"{text(row['airport'])}: {row['departures']:,} departures, {each:.1f} new minutes each"


def airport_map(airports: Sequence[Row]) -> Figure:
    def points(places: Sequence[tuple[float, float]]) -> Figure:
        moved = [_map_position(*place) for place in places]
        return {"type": "scatter", "x": [round(x, 2) for _, x in moved], "y": [round(y, 2) for y, _ in moved]}

    # Drawing every airfield faintly shows the country's shape, with no need for a map file.
    fields = [(field.latitude, field.longitude) for field in known_airports().values() if field.latitude > 17.5]
    traces = [
        points(fields)
        | {"mode": "markers", "marker": {"color": "#dde2e7", "size": 5}, "hoverinfo": "skip", "showlegend": False}
    ]
    most, named = airports[0]["departures"], airports[:NAMED_AIRPORTS]
    for role, colour in ROLES.items():
        rows = [row for row in airports if row["role"] == role]
        sizes = [round(5 + 30 * (row["departures"] / most) ** 0.5, 1) for row in rows]
        traces.append(
            points([(row["latitude"], row["longitude"]) for row in rows])
            | {"mode": "markers", "name": role.replace("_", " ").capitalize(), "hoverinfo": "skip"}
            | {"marker": {"color": colour, "size": sizes, "opacity": 0.75, "line": {"color": "white", "width": 1}}}
        )
    groups = _neighbourhoods(airports)
    traces.append(
        points([(group[0]["latitude"], group[0]["longitude"]) for group in groups])
        | {"mode": "markers", "marker": {"opacity": 0, "color": "white"}, "showlegend": False, "hoverinfo": "text"}
        | {"hovertext": ["<br>".join(map(_summary, group)) for group in groups]}
    )
    labels = {"mode": "text", "text": column(named, "airport"), "hoverinfo": "skip", "showlegend": False}
    traces.append(points([(row["latitude"], row["longitude"]) for row in named]) | labels)
    x, y = axis(visible=False, range=[-126, -66]), axis(visible=False, range=[21, 50], scaleanchor="x", scaleratio=1.25)
    legend = {"orientation": "h", "y": 1.01, "yanchor": "bottom", "itemsizing": "constant"}
    note = (
        "An airport is generating if it adds more new delay per departure than the network does, passing on if more of "
        "the delay that comes in goes out again, and absorbing if neither."
    )
    return figure("Airports by role, sized by departures", traces, x, y, note, is_wide=True, height=520, legend=legend)


def absorption(title: str, curves: Sequence[Row], by: str, most: int = 6) -> Figure:
    groups = grouped([row for row in curves if row[by] not in (None, "unknown")], by)
    largest = sorted(groups, key=lambda name: -sum(column(groups[name], "turns")))[:most]
    network = [row for row in curves if not (row["airport"] or row["carrier"] or row["weather"])]

    def curve(name: str, rows: Sequence[Row], **style: object) -> Figure:
        return line(
            name.replace("_", " "),
            [BANDS.index(row["inbound_band"]) for row in rows],
            column(rows, "absorbed_min"),
            marker={"size": [round(3.5 * math.log10(row["turns"]), 1) + 1 for row in rows]},
            hovertext=[f"{row['absorbed_min']} min, over {row['turns']:,} turns" for row in rows],
            hoverinfo="name+text",
            **style,
        )

    traces = [
        *(curve(name, groups[name]) for name in largest),
        curve("All", network, line={"color": "black", "dash": "dot"}),
    ]
    turns = {row["inbound_band"]: row["turns"] for row in network}
    labels = [f"{'-'.join(str(int(end)) for end in band.split('-'))}<br>({turns.get(band, 0):,})" for band in BANDS]
    x = axis("Minutes late coming in (all turns)", tickvals=list(range(len(BANDS))), ticktext=labels)
    return figure(title, traces, x, axis("Minutes made up on the ground"))
