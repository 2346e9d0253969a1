"""The report's part on how far the forecasts can be trusted, in words that need no training in statistics."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from knockon.report import accuracy
from knockon.report.figures import Row, column, grouped
from knockon.report.section import Data, Heading, Section, table
from knockon.rules import LATE_MIN
from knockon.training.registry import MODELS

QUESTION = "How far can the forecast be trusted?"
HEADLINE_HORIZON_MIN = 180
FEWEST_WARNINGS = 20
HEADINGS: list[Heading] = [
    ("ahead", "Ahead", "name"),
    ("warnings", "Warnings", "text"),
    ("mae", "Typical error, minutes", "tenths"),
    ("auc", "Ranking score", "wholePercent"),
    ("interval_coverage", "Left within the range", "wholePercent"),
]
TERMS = (
    f"A flight gets a warning when its chance of leaving over {LATE_MIN} minutes late is a half or more. The typical "
    "error is the mean gap between the forecast and the actual departure. The ranking score is how often a late flight "
    "had been given a higher chance than a punctual one: guessing gets 50%. The range is meant to hold 80% of flights."
)
NOTE = (
    "Cancelled flights are left out, and so are those that got their aircraft by a late swap. The records show the "
    "aircraft that flew, not the one planned, so forecasts made far ahead look somewhat better than they would live."
)


def odds_in_words(share: float) -> str:
    """Such as 8 in 10, or 1 in 4."""
    if share >= 0.95:
        return "nearly all"
    if share >= 0.35:
        return f"{round(10 * share)} in 10"
    return f"1 in {round(1 / share):,}" if share else "no"


def warnings_in_words(bins: Sequence[Row]) -> str:
    warned = [row for row in bins if row["bin"] >= 50]
    warnings, right, late = sum(column(warned, "flights")), sum(column(warned, "late")), sum(column(bins, "late"))
    if warnings < FEWEST_WARNINGS or not late:
        return "too few warnings are given to judge them"
    precision, recall = odds_in_words(right / warnings), odds_in_words(right / late)
    are, get = ("is" if precision.startswith("1 ") else "are"), ("gets" if recall.startswith("1 ") else "get")
    return f"{precision} warnings {are} right, and {recall} late flights {get} one"


def _days(first: date, last: date) -> str:
    return f"{last.day} {last:%B %Y}" if first == last else f"{first.day} to {last.day} {last:%B %Y}"


def trust(data: Data) -> Section:
    if not (metrics := data["accuracy"]):
        return Section(QUESTION, "No day of this period has been scored. Train the models with: knockon run FIRST LAST")
    model = next(name for name in MODELS if name in column(metrics, "model"))
    own_bins = [row for row in data["probability_bins"] if row["model"] == model]
    if not own_bins:
        return Section(QUESTION, "None of the flights that were forecast in this period flew.")
    bins = grouped(own_bins, "horizon_min")
    rows: dict[int, dict[str, Any]] = {
        horizon: {row["metric"]: row["value"] for row in found}
        | {"ahead": accuracy.lead_time(horizon), "warnings": warnings_in_words(bins.get(horizon, []))}
        for horizon, found in grouped([row for row in metrics if row["model"] == model], "horizon_min").items()
    }
    usual = min(rows, key=lambda horizon: abs(horizon - HEADLINE_HORIZON_MIN))
    days = _days(min(column(own_bins, "first_day")), max(column(own_bins, "last_day")))
    answer = (
        f"{rows[usual]['ahead']} ahead, {rows[usual]['warnings']}. That was measured on {days}, "
        f"which {MODELS[model].title} had not learned from."
    )
    charts = (
        ("Ranking score, by how far ahead", "auc", {"title": "Ranking score", "tickformat": ".0%"}),
        ("Typical error, by how far ahead", "mae", {"title": "Minutes"}),
    )
    figures = [
        *(
            accuracy.by_horizon(title, metrics, name, y)
            for title, name, y in charts
            if name in column(metrics, "metric")
        ),
        accuracy.calibration(own_bins),
        *accuracy.ranking_curves(data["probability_bins"], usual),
        *accuracy.importances(data["importances"]),
    ]
    summary = table(f"Forecasts by {MODELS[model].title}, {days}", HEADINGS, list(rows.values()), TERMS)
    return Section(QUESTION, answer, figures, [summary], NOTE)
