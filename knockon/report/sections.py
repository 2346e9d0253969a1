"""The report's parts, and those of them that say what happened."""

from knockon.report import operations
from knockon.report.aircraft_days import aircraft_day
from knockon.report.figures import Row, column, grouped
from knockon.report.operations import BUSIEST
from knockon.report.punctuality import punctuality
from knockon.report.section import Data, Heading, Section, table
from knockon.report.trust import trust
from knockon.rules import EXTREME_MIN, LATE_MIN

CAUSES = {
    "carrier": "the carrier",
    "nas": "the airspace system",
    "late_aircraft": "late aircraft",
    "section_511b": "outside the carrier's control",
    None: "not reported",
}
EVENT_HEADINGS: list[Heading] = [
    ("days", "Days", "text"),
    ("airports", "Worst airports", "text"),
    ("cause", "Main cause", "text"),
    ("recovery_days", "Recovery days", "whole"),
    ("extra_hours", "Extra hours late", "whole"),
    ("excess_cancellations", "Extra cancellations", "whole"),
    ("cost_millions", "Cost, $ million", "tenths"),
]
WEATHER_HEADINGS: list[Heading] = [
    ("weather", "Weather at departure", "text"),
    ("flights", "Flights", "whole"),
    ("late_share", "Left late", "percent"),
    ("cancelled_share", "Cancelled", "percent"),
    ("extra_hours", "Extra hours late", "whole"),
    ("extra_cancellations", "Extra cancellations", "whole"),
]


def sections(data: Data) -> list[Section]:
    propagation = [_delay_sources(data), _absorption(data)] if data["airports"] else []
    return [_period(data), punctuality(data), *propagation, *([_weather(data)] if data["weather"] else []), trust(data)]


def _period(data: Data) -> Section:
    days, events = data["days"], data["events"]
    flights, cancelled, late, minutes = (
        sum(column(days, name)) for name in ("flights", "cancellations", "late_departures", "dep_late_min")
    )
    worst = max(days, key=lambda day: (day["late_departures"] + day["cancellations"]) / day["flights"])
    answer = (
        f"Of {flights:,} flights, {late / flights:.1%} left over {LATE_MIN} minutes late "
        f"and {cancelled / flights:.1%} were cancelled. "
        f"Departures lost {minutes / 60:,.0f} hours. The worst day was {worst['flight_date']}"
        f"{f'. Extreme events: {len(events)}' if events else '; no day was extreme'}."
    )
    tables = []
    if events:
        note = (
            f"An extreme event is a run of days with far more cancellations, or delays over {EXTREME_MIN // 60} hours, "
            "than the weeks around it. Extra is against an ordinary day nearby, and includes the days that it took to "
            "recover."
        )
        if events[0]["delay_minute_usd"] is not None:
            minute, cancellation = events[0]["delay_minute_usd"], events[0]["cancellation_usd"]
            note += f" Cost assumes ${minute:,g} a minute of delay and ${cancellation:,.0f} a cancellation."
        tables.append(table("Extreme events", EVENT_HEADINGS, [_event_row(event) for event in events], note))
    return Section("How did the period go?", answer, [operations.timeline(days, events)], tables)


def _event_row(event: Row) -> Row:
    return dict(event) | {
        "days": " to ".join(sorted({str(event["first_day"]), str(event["last_day"])})),
        "cause": CAUSES.get(event["main_cause"], event["main_cause"]),
        "extra_hours": event["excess_late_min"] and event["excess_late_min"] / 60,
        "cost_millions": event["cost_usd"] and event["cost_usd"] / 1e6,
    }


def _delay_sources(data: Data) -> Section:
    airports, hours = data["airports"], data["hours"]
    inherited, new = (sum(hour["flights"] * hour[name] for hour in hours) for name in ("inherited_min", "new_min"))
    top = sorted(airports, key=lambda row: -row["knock_on_min"])[:3]
    answer = "No delay was handed from one leg to the next, or the flights have no tail numbers."
    if total := sum(column(airports, "knock_on_min")):
        answer = (
            f"{inherited / (inherited + new):.0%} of departure delay was inherited from the aircraft's earlier legs. "
            f"{sum(column(top, 'knock_on_min')) / total:.0%} of that began at "
            f"{', '.join(row['airport'] for row in top)}."
        )
    days = grouped(data["aircraft_days"], "flight_date", "carrier", "tail").values()
    figures = [operations.airport_map(airports), operations.sources(airports), operations.new_delay(airports)]
    figures.append(operations.by_hour(hours) | {"is_wide": True})
    return Section("Where did delay begin?", answer, [*figures, *map(aircraft_day, days)])


def _absorption(data: Data) -> Section:
    question, curves = "Who absorbed it?", data["absorption_curves"]
    busiest = [row for row in data["airports"][:BUSIEST] if row["absorbed_share"] is not None]
    if not (curves and busiest):
        return Section(question, "Too few aircraft came in late to tell.")
    worst, best = (pick(busiest, key=lambda row: row["absorbed_share"]) for pick in (min, max))
    answer = (
        f"Among the {len(busiest)} busiest airports, {best['airport']} absorbed the most of the delay that came in "
        f"({best['absorbed_share']:.0%}) and {worst['airport']} the least ({worst['absorbed_share']:.0%})."
    )
    kinds = ["airport", "carrier"]
    if any(row["weather"] not in (None, "unknown") for row in curves):
        kinds.append("weather")
    figures = [operations.absorption(f"Absorption by {kind}", curves, kind) for kind in kinds]
    note = (
        "A turn is an aircraft's stay on the ground between two flights, and it absorbs delay if the aircraft leaves "
        "less late than it came in. Below zero, it left later. A larger dot rests on more turns: "
        "point at it for the number."
    )
    return Section(question, answer, figures, note=note)


def _weather(data: Data) -> Section:
    rows = [dict(row) | {"weather": row["weather"].replace("_", " ").capitalize()} for row in data["weather"]]
    bad = [row for row in rows if row["weather"] != "Fair"]
    hours, cancellations = (sum(row[name] or 0 for row in bad) for name in ("extra_hours", "extra_cancellations"))
    share = sum(column(bad, "flights")) / sum(column(rows, "flights"))
    answer = (
        f"{share:.0%} of departures met bad weather at their airport. Against fair weather, they had "
        f"{abs(hours):,.0f} {'more' if hours >= 0 else 'fewer'} hours of delay and "
        f"{abs(cancellations):,.0f} {'more' if cancellations >= 0 else 'fewer'} cancellations."
    )
    note = (
        "Extra is against fair weather at the same airport and time of day. It leaves out the weather at the "
        "destination, and the delay that lingers once a storm has passed."
    )
    return Section(
        "What did the weather do?", answer, tables=[table("By kind of weather", WEATHER_HEADINGS, rows, note)]
    )
