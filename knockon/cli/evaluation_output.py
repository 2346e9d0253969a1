"""What `evaluate` prints."""

from itertools import groupby, product
from typing import Any

import pyarrow.compute as pc

from knockon.cli.printing import print_line, print_table
from knockon.training.evaluate import Evaluation

TITLES = {"departure": "Departures", "arrival": "Arrivals", "cancellation": "Cancellations"}
METRICS = {"auc": ("AUC", 4), "mae": ("MAE", 2)}  # with how many decimals


def _cells(main: dict[str, Any], whole: dict[str, Any], digits: int) -> list[object]:
    interval = "" if main["low"] is None else f"{main['low']:.{digits}f} to {main['high']:.{digits}f}"
    test = "" if main["difference"] is None else f"{main['difference']:+.{digits}f}"
    if (p_value := main["p_value"]) is not None:
        test += ", p < 0.001" if p_value < 0.001 else f", p = {p_value:.3f}"
    counts = f"{main['flights']:,}", f"{main['coverage']:.1%}"
    return [*counts, f"{main['value']:.{digits}f}", interval, f"{whole['value']:.{digits}f}", test]


def print_evaluation(evaluation: Evaluation) -> None:
    first_day, last_day = evaluation.days
    print_line(f"From {first_day} to {last_day}. Swapped legs are left out of delays, except under (all).")
    for (target, title), (metric, (name, digits)) in product(TITLES.items(), METRICS.items()):
        figures = evaluation.figures.filter((pc.field("target") == target) & (pc.field("metric") == metric)).to_pylist()
        rows = []
        for labels, group in groupby(figures, lambda row: (row["horizon_min"], row["model"])):
            by_slice = {row["slice"]: row for row in group}
            rows.append([*labels, *_cells(by_slice.get("headline", by_slice["all"]), by_slice["all"], digits)])
        if rows:
            against = ", ".join(dict.fromkeys(row["against"] for row in figures if row["against"]))
            print_line(f"{title}, with each difference from {against}:" if against else f"{title}:", after_blank=True)
            print()
            headings = ["horizon", "model", "flights", "covered", name, "95% interval", "(all)", "difference"]
            print_table(headings, rows, right_aligned=[0, *range(2, len(headings))])
