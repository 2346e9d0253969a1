"""What the report's charts share. A figure is Plotly's own JSON: traces and a layout."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

Row = Mapping[str, Any]
Figure = dict[str, Any]

BLUE, ORANGE, GREEN, RED, PURPLE, GREY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#8a929b"
PALETTE = [BLUE, ORANGE, GREEN, RED, PURPLE, "#56b4e9", "#6b4c9a", GREY]  # Okabe and Ito's, for colour-blind readers


def text(value: object) -> str:
    """Plotly reads some HTML in labels, and text from a file must stay text."""
    return escape(str(value), quote=False)


def column(rows: Iterable[Row], name: str) -> list[Any]:
    return [text(value) if isinstance(value := row[name], str) else value for row in rows]


def grouped(rows: Iterable[Row], *names: str) -> dict[Any, list[Row]]:
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[name] for name in names) if names[1:] else row[names[0]], []).append(row)
    return groups


def line(name: object, x: Sequence[Any], y: Sequence[Any], **more: Any) -> Figure:
    return {"type": "scatter", "mode": "lines+markers", "name": text(name), "x": x, "y": y} | more


def bars(name: str, x: Sequence[Any], y: Sequence[Any], colour: str, **more: Any) -> Figure:
    return {"type": "bar", "name": name, "x": x, "y": y, "marker": {"color": colour}} | more


def axis(title: str = "", **more: Any) -> Figure:
    return {
        "title": {"text": title, "standoff": 8},
        "automargin": True,
        "fixedrange": True,
        "gridcolor": "#eceff2",
        "zerolinecolor": "#c5cbd2",
    } | more


def figure(
    title: str,
    traces: Sequence[Figure],
    x: Figure,
    y: Figure,
    note: str = "",
    is_wide: bool = False,
    height: int = 330,
    **layout: Any,
) -> Figure:
    common = {
        "dragmode": False,  # or else a swipe on a phone zooms the chart, and the page cannot be scrolled
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": "#24292f"},
        "colorway": PALETTE,
        "legend": {"orientation": "h", "y": 1.01, "yanchor": "bottom", "traceorder": "normal"},
        "xaxis": x,
        "yaxis": y,
    }
    return {
        "title": title,
        "note": note,
        "is_wide": is_wide,
        "height": height,
        "data": list(traces),
        "layout": common | layout,
    }
