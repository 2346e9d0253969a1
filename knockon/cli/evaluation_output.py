"""What `evaluate` prints."""

from itertools import groupby
from typing import Any

import pyarrow.compute as pc

from knockon.cli.printing import print_line, print_table
from knockon.training.evaluate import Evaluation

TITLES = {"departure": "Departures", "arrival": "Arrivals", "cancellation": "Cancellations"}
DIGITS = {"auc": 4, "mae": 2}
HEADINGS = ["horizon", "model", "flights", "covered"]
HEADINGS += [each for name in ("AUC", "MAE") for each in (name, "95% interval", "(all)", "difference")]


def _cells(found: dict[tuple[str, str], Any], metric: str) -> list[str]:
    if not (whole := found.get(("all", metric))):
        return [""] * 4
    main, digits = found.get(("headline", metric), whole), DIGITS[metric]
    interval = "" if main["low"] is None else f"{main['low']:.{digits}f} to {main['high']:.{digits}f}"
    test = "" if main["difference"] is None else f"{main['difference']:+.{digits}f}"
    if (p_value := main["p_value"]) is not None:
        test += ", p < 0.001" if p_value < 0.001 else f", p = {p_value:.3f}"
    return [f"{main['value']:.{digits}f}", interval, f"{whole['value']:.{digits}f}", test]


def print_evaluation(evaluation: Evaluation) -> None:
    first_day, last_day = evaluation.days
    print_line(f"From {first_day} to {last_day}. Swapped legs are left out of delays, except under (all).")
    for target, title in TITLES.items():
        figures, rows = evaluation.figures.filter(pc.field("target") == target).to_pylist(), []
        for (horizon, model), group in groupby(figures, lambda row: (row["horizon_min"], row["model"])):
            found = {(row["slice"], row["metric"]): row for row in group}
            first = next(iter(found.values()))
            counts = f"{first['flights']:,}", f"{first['coverage']:.1%}"
            rows.append([horizon, model, *counts, *_cells(found, "auc"), *_cells(found, "mae")])
        if rows:
            against = ", ".join(dict.fromkeys(row["against"] for row in figures if row["against"]))
            print_line(f"{title}, with each difference from {against}:" if against else f"{title}:", after_blank=True)
            print()
            print_table(HEADINGS, rows, right_aligned=[0, *range(2, len(HEADINGS))])
