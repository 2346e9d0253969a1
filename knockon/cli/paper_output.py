"""What `compare` and `replicate` print."""

from collections import defaultdict
from typing import Any

from knockon.cli.printing import print_notice, print_table
from knockon.storage import warehouse
from knockon.storage.database import fetch_rows, fetch_table
from knockon.storage.home import Home

# A paper's first metric is the one that is shown with its interval and its test.
METRICS = {"absorbscore": ("auc", "accuracy", "average_precision"), "tft_dcp": ("mae", "rmse", "r2", "auc")}


def print_comparison(home: Home, papers: list[str]) -> None:
    print_notice(home)
    for paper in papers:
        by_contender: dict[tuple[str, int], dict[str, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
        with warehouse.read(home) as db:
            for row in fetch_table(db, "cli/comparison", paper=paper).to_pylist():
                by_contender[row["contender"], row["training_samples"]][row["metric"]] = row
        main, *others = METRICS[paper]
        rows = [
            (
                contender,
                f"{samples:,}",
                _cell("{:.3f}", metrics[main], "value"),
                _cell("{:.3f} to {:.3f}", metrics[main], "low", "high"),
                _cell("{:.3f}", metrics[main], "value_all"),
                metrics[main].get("against"),
                _cell("{:+.3f}", metrics[main], "difference"),
                _cell("{:.3f}", metrics[main], "p_value"),
                *(_cell("{:.3f}", metrics[name], "value") for name in others),
            )
            for (contender, samples), metrics in by_contender.items()
        ]
        print(f"{paper}: all horizons together, without swapped legs and (all) with them\n")
        names = ["contender", "samples", main, "95% interval", "(all)", "against", "difference", "p", *others]
        print_table(names, rows, right_aligned=range(1, len(names)))
        print()
    print(f"More is in the tables model_comparison, comparison_slices and thresholds of {home.warehouse}")


def _cell(template: str, row: dict[str, Any], *columns: str) -> str:
    values = [row.get(column) for column in columns]
    return "" if None in values else template.format(*values)


def print_replication(home: Home, papers: list[str]) -> None:
    print_notice(home)
    for paper in papers:
        with warehouse.read(home) as db:
            rows = fetch_rows(db, "cli/replication", paper=paper)
        first_day, last_day, horizon = rows[0][:3]
        print(f"{paper}, on {first_day} to {last_day}; point-in-time is {horizon} minutes before departure\n")
        names = ["contender", "slice", "metric", "published", "its protocol (HINDSIGHT)", "point-in-time"]
        print_table(names, [row[3:] for row in rows], right_aligned=range(3, len(names)))
        print()
    print("Figures with hindsight are no forecast's accuracy. They are stored only in the table replication.")
