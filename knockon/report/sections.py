"""The report's four questions, each with its answer in words and its charts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from knockon.report import accuracy, operations
from knockon.report.figures import Figure, Row, column, grouped
from knockon.rules import LATE_MIN
from knockon.training.registry import MODELS

Data = Mapping[str, Sequence[Row]]
BUSIEST = 30


@dataclass(frozen=True)
class Section:
    question: str
    answer: str
    figures: list[Figure] = field(default_factory=list)
    table: list[list[str]] = field(default_factory=list)  # the first row is the header
    note: str = ""


def sections(data: Data) -> list[Section]:
    return [_period(data), *([_delay_sources(data), _absorption(data)] if data["airports"] else []), _accuracy(data)]


def _formatted(value: float | None, style: str) -> str:
    return "" if value is None else format(value, style)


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
    table = [
        [
            " to ".join(sorted({str(event["first_day"]), str(event["last_day"])})),
            event["airports"],
            event["main_cause"] or "not reported",
            _formatted(event["excess_late_min"] and event["excess_late_min"] / 60, ",.0f"),
            _formatted(event["excess_cancellations"], ","),
            _formatted(event["cost_usd"] and event["cost_usd"] / 1e6, ",.1f"),
        ]
        for event in events
    ]
    header = ["Event", "Worst airports", "Main cause", "Extra hours late", "Extra cancellations", "Cost, $ million"]
    note = "Extra is against the median ordinary day nearby. Cost uses the prices assumed in the settings."
    return Section(
        "How did the period go?",
        answer,
        [operations.timeline(days, events)],
        [header, *table] if table else [],
        note if table else "",
    )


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
    figures = [operations.airport_map(airports), operations.sources(airports), operations.by_hour(hours)]
    note = (
        "An airport is generating if it adds more new delay per departure than the network does, passing "
        "on if more of the delay that comes in goes out again, and absorbing if neither."
    )
    return Section("Where did delay begin?", answer, [*figures, *map(operations.aircraft_day, days)], note=note)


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
    return Section(question, answer, figures, note="Below zero, a flight left later than its aircraft had come in.")


def _accuracy(data: Data) -> Section:
    question, metrics = "How far can the forecast be trusted?", data["accuracy"]
    if not metrics:
        return Section(question, "No day of this period has been scored. Train the models with: knockon run FIRST LAST")
    model = next(name for name in MODELS if name in column(metrics, "model"))
    found = {
        horizon: {row["metric"]: row["value"] for row in rows}
        for horizon, rows in grouped([row for row in metrics if row["model"] == model], "horizon_min").items()
    }
    ranks = [
        f"{each['auc']:.0%} of the time {accuracy.lead_time(horizon)} ahead"
        for horizon, each in found.items()
        if "auc" in each
    ]
    answer = f"On the scored days of {metrics[0]['month']}, which it had not learned from, the {model} model "
    answer += (
        f"ranked a late flight above a punctual one {', and '.join(dict.fromkeys([ranks[0], ranks[-1]]))}."
        if ranks
        else "met too few late flights to be judged."
    )
    measures = (
        ("AUC", "auc", ".3f"),
        ("Mean error, min", "mae", ".1f"),
        ("Chances off by", "calibration_error", ".1%"),
        ("Within its 80% range", "interval_coverage", ".0%"),
    )
    table = [
        ["Ahead", *(title for title, _, _ in measures)],
        *(
            [accuracy.lead_time(horizon), *(_formatted(each.get(name), style) for _, name, style in measures)]
            for horizon, each in found.items()
        ),
    ]
    charts = (("Ranking by horizon", "auc", "AUC"), ("Error by horizon", "mae", "Mean absolute error, minutes"))
    figures = [
        *(
            accuracy.by_horizon(title, metrics, name, unit)
            for title, name, unit in charts
            if name in column(metrics, "metric")
        ),
        accuracy.calibration(data["probability_bins"], model),
        *accuracy.ranking_curves(data["probability_bins"], min(found, key=lambda horizon: abs(horizon - 60))),
        *accuracy.importances(data["importances"]),
    ]
    note = (
        "Bars are 95% intervals. Legs whose aircraft was swapped are left out. BTS records the aircraft "
        "that flew, not the one planned, so long horizons look somewhat better than they would live."
    )
    return Section(question, answer, figures, table, note)
