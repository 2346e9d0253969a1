"""Charts of how good the forecasts were."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from textwrap import wrap

import numpy as np

from knockon.report.figures import BLUE, GREY, PALETTE, Figure, Row, axis, bars, column, figure, grouped, line
from knockon.schema.inputs import INPUT_TRAITS
from knockon.training.registry import MODELS

COLOURS = dict(zip(MODELS, cycle(PALETTE)))
CALIBRATION_EDGES = (0, 4, 8, 12, 17, 23, 30, 40, 50, 65, 80, 92)
FEWEST_IN_A_POINT = 30
MOST_THEMES = 7
# For the inputs that are not columns of `features`.
OTHER_THEME = "how likely the turn is to absorb delay"
DIAGONAL = line(
    "", [0, 1], [0, 1], mode="lines", line={"color": GREY, "dash": "dot"}, showlegend=False, hoverinfo="skip"
)
PART_TITLES = {(model.name, step.part): step.title for model in MODELS.values() for step in model.steps}


def lead_time(minutes: int) -> str:
    if minutes % 60:
        return f"{minutes} minutes"
    return "1 hour" if minutes == 60 else f"{minutes // 60} hours"


def _name(model: str) -> str:
    title = MODELS[model].title.removeprefix("the ")
    return title if title.startswith("knockon") else title.capitalize()


def by_horizon(title: str, metrics: Sequence[Row], metric: str, y: Figure) -> Figure:
    traces = []
    for model, rows in grouped([row for row in metrics if row["metric"] == metric], "model").items():
        above, below = ([abs((row[end] or row["value"]) - row["value"]) for row in rows] for end in ("high", "low"))
        errors = {"type": "data", "array": above, "arrayminus": below, "thickness": 1}
        x = [lead_time(row["horizon_min"]) for row in rows]
        traces.append(line(_name(model), x, column(rows, "value"), error_y=errors, line={"color": COLOURS[model]}))
    note = "The bars show how far chance alone could move each figure, 19 times in 20."
    return figure(title, traces, axis("Time before departure", type="category"), axis(**y), note, showlegend=True)


def calibration(bins: Sequence[Row]) -> Figure:
    """Of one model's bins."""
    traces = []
    for horizon, rows in grouped(bins, "horizon_min").items():
        point = np.searchsorted(CALIBRATION_EDGES, column(rows, "bin"), side="right")
        flights, late, expected = (np.bincount(point, column(rows, name)) for name in ("flights", "late", "expected"))
        shown = flights >= FEWEST_IN_A_POINT
        traces.append(
            line(lead_time(horizon), *((total[shown] / flights[shown]).round(4).tolist() for total in (expected, late)))
        )
    x, y = axis("Forecast chance of leaving late", tickformat=".0%"), axis("Share that did", tickformat=".0%")
    note = "On the dotted line, flights that were given a 30% chance left late 30% of the time, and so on."
    return figure("Do the chances come true?", [*traces, DIAGONAL], x, y, note)


def ranking_curves(bins: Sequence[Row], horizon: int) -> list[Figure]:
    """ROC, and precision against recall."""
    roc, precision = [], []
    for model, rows in grouped([row for row in reversed(bins) if row["horizon_min"] == horizon], "model").items():
        flagged, hits = (np.cumsum(column(rows, name)) for name in ("flights", "late"))
        recall, alarms = ((part / max(part[-1], 1)).round(4).tolist() for part in (hits, flagged - hits))
        style = {"mode": "lines", "line": {"color": COLOURS[model]}}
        roc.append(line(_name(model), [0, *alarms], [0, *recall], **style))
        precision.append(line(_name(model), recall, (hits / flagged).round(4).tolist(), **style))
    caught, when = axis("Late flights caught", tickformat=".0%"), f"{lead_time(horizon)} ahead"
    return [
        figure(
            f"False alarms against late flights caught, {when}",
            [*roc, DIAGONAL],
            axis("Punctual flights warned of", tickformat=".0%"),
            caught,
            "Each curve runs from warning of no flight to warning of all. The dotted line is guessing.",
            showlegend=True,
        ),
        figure(
            f"Catching more flights against being right, {when}",
            precision,
            caught,
            axis("Warnings that were right", tickformat=".0%", rangemode="tozero"),
            "Warning at a lower chance catches more of the late flights, and is right less often.",
            showlegend=True,
        ),
    ]


def importances(rows: Sequence[Row]) -> list[Figure]:
    """Inputs are summed into the themes that a forecast's reasons use."""
    figures = []
    for model_and_part, inputs in grouped(rows, "model", "part").items():
        shares: dict[str, float] = defaultdict(float)
        for row in inputs:
            shares[traits.theme.value if (traits := INPUT_TRAITS.get(row["input"])) else OTHER_THEME] += row["share"]
        themes = sorted(shares, key=shares.__getitem__)[-MOST_THEMES:]
        labels = ["<br>".join(wrap(theme, 26)) for theme in themes]
        trace = bars("", [round(shares[theme], 4) for theme in themes], labels, BLUE, orientation="h")
        x, y = axis("Share of all that it leans on", tickformat=".0%"), axis(type="category", dtick=1)
        figures.append(figure(f"What {PART_TITLES[model_and_part]} leans on", [trace], x, y))
    return figures
