"""Charts of how good the forecasts were."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from knockon.report.figures import BLUE, GREY, PALETTE, Figure, Row, axis, bars, column, figure, grouped, line
from knockon.training.registry import MODELS

COLOURS = dict(zip(MODELS, cycle(PALETTE)))
CALIBRATION_EDGES = (0, 4, 8, 12, 17, 23, 30, 40, 50, 65, 80, 92)
FEWEST_IN_A_POINT = 30
DIAGONAL = line(
    "", [0, 1], [0, 1], mode="lines", line={"color": GREY, "dash": "dot"}, showlegend=False, hoverinfo="skip"
)
PART_TITLES = {(model.name, step.part): step.title for model in MODELS.values() for step in model.steps}


def lead_time(minutes: int) -> str:
    return f"{minutes // 60} h" if minutes % 60 == 0 else f"{minutes} min"


def by_horizon(title: str, metrics: Sequence[Row], metric: str, unit: str) -> Figure:
    traces = []
    for model, rows in grouped([row for row in metrics if row["metric"] == metric], "model").items():
        above, below = ([abs((row[end] or row["value"]) - row["value"]) for row in rows] for end in ("high", "low"))
        errors = {"type": "data", "array": above, "arrayminus": below, "thickness": 1}
        x = [lead_time(row["horizon_min"]) for row in rows]
        traces.append(line(model, x, column(rows, "value"), error_y=errors, line={"color": COLOURS[model]}))
    return figure(title, traces, axis("Time before departure", type="category"), axis(unit), showlegend=True)


def calibration(bins: Sequence[Row], model: str) -> Figure:
    traces = []
    for horizon, rows in grouped([row for row in bins if row["model"] == model], "horizon_min").items():
        point = np.searchsorted(CALIBRATION_EDGES, column(rows, "bin"), side="right")
        flights, late, expected = (np.bincount(point, column(rows, name)) for name in ("flights", "late", "expected"))
        shown = flights >= FEWEST_IN_A_POINT
        traces.append(
            line(lead_time(horizon), *((total[shown] / flights[shown]).round(4).tolist() for total in (expected, late)))
        )
    x, y = axis("Forecast chance of leaving late", tickformat=".0%"), axis("Share that did", tickformat=".0%")
    return figure(f"Calibration of {model}", [*traces, DIAGONAL], x, y)


def ranking_curves(bins: Sequence[Row], horizon: int) -> list[Figure]:
    """ROC, and precision against recall."""
    roc, precision = [], []
    for model, rows in grouped([row for row in reversed(bins) if row["horizon_min"] == horizon], "model").items():
        flagged, hits = (np.cumsum(column(rows, name)) for name in ("flights", "late"))
        recall, alarms = ((part / max(part[-1], 1)).round(4).tolist() for part in (hits, flagged - hits))
        style = {"mode": "lines", "line": {"color": COLOURS[model]}}
        roc.append(line(model, [0, *alarms], [0, *recall], **style))
        precision.append(line(model, recall, (hits / flagged).round(4).tolist(), **style))
    caught, when = axis("Late flights caught", tickformat=".0%"), f"{lead_time(horizon)} ahead"
    return [
        figure(
            f"ROC, {when}",
            [*roc, DIAGONAL],
            axis("Punctual flights flagged", tickformat=".0%"),
            caught,
            showlegend=True,
        ),
        figure(
            f"Precision and recall, {when}",
            precision,
            caught,
            axis("Flags that were right", tickformat=".0%", rangemode="tozero"),
            showlegend=True,
        ),
    ]


def importances(rows: Sequence[Row]) -> list[Figure]:
    return [
        figure(
            f"Strongest inputs of {PART_TITLES[model_and_part]}",
            [bars("", column(inputs, "share"), column(inputs, "input"), BLUE, orientation="h")],
            axis("Share of importance", tickformat=".0%"),
            axis(type="category", dtick=1),
        )
        for model_and_part, inputs in grouped(rows, "model", "part").items()
    ]
