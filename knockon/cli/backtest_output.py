"""What `backtest` prints."""

from typing import Any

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
OUTLOOK_COLUMNS = {
    "bad_share": ("bad", ".1%"),
    "brier_skill": ("Brier skill", ".2f"),
    "auc": ("AUC", ".3f"),
    "calibration_error": ("calibration", ".3f"),
}
INPUTS = {
    "unknown_tail": "tails",
    "without_tafs": "TAFs",
    "without_weather": "weather reports",
    "without_history": "earlier days",
}


def print_backtest(home: Home, months: list[str], lag_months: int) -> None:
    print_notice(home)
    with warehouse.read(home) as db:
        found = fetch_rows(db, "cli/backtest", months=months, lag_months=lag_months)
        gains, outlook = fetch_rows(db, "cli/backtest_gains"), fetch_rows(db, "cli/backtest_outlook")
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
    _print_gains(gains)
    _print_outlook(outlook)
    print("A warning is a chance of a half or more. Errors are in minutes, and swapped legs are left out.")
    print(f"More is in the tables backtest_metrics, backtest_predictions and backtest_outlook of {home.warehouse}")


def _print_gains(gains: list[tuple[Any, ...]]) -> None:
    rows = [
        [
            month,
            INPUTS[scenario],
            horizon,
            f"{auc:+.3f}",
            "" if low is None else f"{low:+.3f} to {high:+.3f}",
            f"{mae:+.2f}",
        ]
        for month, scenario, horizon, auc, low, high, mae in gains
    ]
    if rows:
        print("What each group of inputs adds for departures, against the same model when it lacks them:\n")
        print_table(["month", "inputs", "horizon", "AUC gained", "95% interval", "MAE saved"], rows, range(2, 6))
        print()


def _print_outlook(outlook: list[tuple[Any, ...]]) -> None:
    rows = [
        [
            month,
            horizon,
            f"{hours:,}",
            *(format(figures[name], spec) if name in figures else "" for name, (_, spec) in OUTLOOK_COLUMNS.items()),
        ]
        for month, horizon, hours, figures in outlook
    ]
    if rows:
        print("The chance of a bad hour at an airport, against the calendar's climate:\n")
        names = ["month", "horizon", "hours", *(heading for heading, _ in OUTLOOK_COLUMNS.values())]
        print_table(names, rows, range(1, len(names)))
        print()
