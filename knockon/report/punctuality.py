"""The report's part in which a reader finds their own carrier or airport."""

from knockon.report.figures import BLUE, GREY, axis, column, figure, line
from knockon.report.operations import date_axis
from knockon.report.section import Data, Heading, Section, columns_with_values, table
from knockon.rules import LATE_ARRIVAL_MIN

QUESTION = "How did your carrier or airport do?"
LABEL: Heading = ("label", "Name", "text")
LISTED: list[Heading] = [
    ("departures", "Departures", "whole"),
    ("on_time_arrival_share", "Arrived on time", "percent"),
    ("on_time_departure_share", "Left on time", "percent"),
    ("cancelled_share", "Departures cancelled", "percent"),
    ("new_min", "New delay per departure, minutes", "tenths"),
    ("inherited_min", "Inherited delay per departure, minutes", "tenths"),
]
MEASURES: list[Heading] = [
    *LISTED,
    ("absorbed_share", "Inbound delay made up on the ground", "wholePercent"),
    ("taxi_out_min", "Mean taxi-out, minutes", "tenths"),
    ("weather_hours", "Extra hours late in bad weather", "whole"),
]
NOTE = (
    f"On time is under {LATE_ARRIVAL_MIN} minutes late, as the US Department of Transportation counts: a cancelled or "
    "diverted flight is never on time. Inherited delay came with the aircraft from its earlier flights, and new delay "
    "is the rest. Click a heading to sort, and a name to see it above."
)


def punctuality(data: Data) -> Section:
    daily = {
        (row["kind"], row["code"]): dict(zip(row["days"], row["shares"], strict=True)) for row in data["daily_shares"]
    }
    days = column(data["days"], "flight_date")
    rows = [
        dict(row)
        | {"label": " ".join(filter(None, [row["code"], row["name"]]))}
        | {"daily": [daily.get((row["kind"], row["code"]), {}).get(day) for day in days]}
        for row in data["punctuality"]
    ]
    network, choices = [row for row in rows if row["kind"] == "network"], [row for row in rows if row["code"]]
    if not choices:
        return Section(QUESTION, "These months were stored by an earlier release: `knockon rebuild` adds this part.")
    answer = "Choose any carrier or airport, and see it beside the network."
    rated = [row for row in choices if row["kind"] == "carrier" and row["on_time_arrival_share"] is not None]
    if rated:
        best = max(rated, key=lambda row: row["on_time_arrival_share"])
        answer = (
            f"{network[0]['on_time_arrival_share']:.1%} of flights arrived on time. The most punctual carrier was "
            f"{best['name'] or best['code']}, with {best['on_time_arrival_share']:.1%}. {answer}"
        )
    style = {"mode": "lines" if len(days) > 31 else "lines+markers"}
    traces = [
        line("Whole network", days, network[0]["daily"], line={"color": GREY}, **style),
        line("", days, [], line={"color": BLUE}, **style),
    ]
    chart = figure("", traces, date_axis(len(days)), axis(tickformat=".0%", rangemode="tozero"), showlegend=True)
    tables = [
        table(title, [LABEL, *LISTED], [row for row in choices if row["kind"] == kind], note)
        | {"kind": kind, "rows": []}
        for kind, title, note in (("carrier", "Carriers", NOTE), ("airport", "Airports", ""))
    ]
    focus = {
        "choices": choices,
        "network": network[0],
        "measures": columns_with_values(MEASURES, rows),
        "figure": chart,
    }
    return Section(QUESTION, answer, tables=tables, focus=focus)
