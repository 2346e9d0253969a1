"""What `backtest` prints."""

from knockon.cli.printing import print_notice, print_table
from knockon.storage import warehouse
from knockon.storage.database import fetch_rows
from knockon.storage.home import Home

SCENARIOS = {
    "horizon": "{} min",
    "unknown_tail": "{} min, tail unknown",
    "any_lead": "any lead time",
    "overdue": "overdue",
    "airborne": "airborne",
}
# By metric, its heading and its format.
COLUMNS = {
    "auc": ("AUC", ".3f"),
    "precision": ("warnings right", ".0%"),
    "recall": ("late caught", ".0%"),
    "mae": ("MAE", ".2f"),
    "mae_when_late": ("MAE if late", ".1f"),
    "calibration_error": ("calibration", ".3f"),
}


def print_backtest(home: Home, months: list[str], lag_months: int) -> None:
    print_notice(home)
    with warehouse.read(home) as db:
        found = fetch_rows(db, "cli/backtest", months=months, lag_months=lag_months)
    for title, prefix in (("Departures", ""), ("Arrivals", "arr_")):
        rows = [
            [
                *(month, SCENARIOS[scenario].format(horizon), f"{flights:,}"),
                *(
                    format(figures[key], spec) if (key := prefix + name) in figures else ""
                    for name, (_, spec) in COLUMNS.items()
                ),
            ]
            for month, scenario, horizon, flights, figures in found
            if f"{prefix}mae" in figures
        ]
        if rows:
            print(f"{title}, by a model and a warehouse that end {lag_months} month(s) before each month starts:\n")
            names = ["month", "forecast", "flights", *(heading for heading, _ in COLUMNS.values())]
            print_table(names, rows, right_aligned=range(2, len(names)))
            print()
    print("A warning is a chance of a half or more. Errors are in minutes, and swapped legs are left out.")
    print(f"More is in the tables backtest_metrics and backtest_predictions of {home.warehouse}")
