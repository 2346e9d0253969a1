"""What `status` and `models` print, as do the commands that end with the same summary."""

from typing import Any

from knockon.cli.printing import print_line, print_table
from knockon.errors import DamagedError
from knockon.months import as_ranges
from knockon.schema import FLIGHTS
from knockon.storage.home import SIMULATED_NOTICE, Home
from knockon.training.versions import Version, stored_versions

MOST_WARNINGS = 12
PATH_LABELS = {"warehouse": "Warehouse", "report": "Report", "models": "Models", "data_docs": "Data Docs"}


def print_status(status: dict[str, Any]) -> None:
    if status["is_simulated"]:
        print(SIMULATED_NOTICE)
    if status["rows"]:
        print(f"Flights for {as_ranges(status['months']) or 'no month'}\n")
        rows = [(name, f"{count:,}") for name, count in status["rows"].items() if count or name == FLIGHTS.name]
        print_table(["table", "rows"], rows, right_aligned=[1])
    elif not status["problems"]:
        print(f"Nothing has been built in {status['home']} yet. Start with `knockon ingest` or `knockon demo`.")
    for index, (table, counts) in enumerate(status.get("changes", {}).items()):
        described = ", ".join(f"{count:,} {name}" for name, count in counts.items())
        print_line(f"Rows of {table}: {described}", after_blank=index == 0)
    _print_accuracy(status["accuracy"], status["is_simulated"])
    for index, warning in enumerate(status["warnings"][-MOST_WARNINGS:]):
        print_line(f"Warning, {as_ranges(warning['months'])}: {warning['message']}", after_blank=index == 0)
    if len(status["warnings"]) > MOST_WARNINGS:
        print(f"{len(status['warnings']) - MOST_WARNINGS} more are in the tables quality_warnings and drift")
    if missing := status.get("months_without_flights"):
        print(f"No flights yet for {as_ranges(missing)}")
    for index, problem in enumerate(status["problems"]):
        print_line(f"{problem['state'].capitalize()}: {problem['message']}", after_blank=index == 0)
    for index, (name, path) in enumerate(status["paths"].items()):
        print_line(f"{PATH_LABELS[name]}: {path}", after_blank=index == 0)


def _print_accuracy(accuracy: list[dict[str, Any]], is_simulated: bool) -> None:
    if accuracy:
        days = "simulated days" if is_simulated else "days"
        print(f"\nAccuracy on {days} after validation, without swapped legs and (all) with them:\n")
        formats = {"flights": ",", "auc": ".4f", "auc_all": ".4f", "mae": ".2f", "mae_all": ".2f"}
        formats |= {"arr_auc": ".4f", "arr_mae": ".2f"}
        rows = [
            [
                *(row["month"], row["model"], row["horizon_min"]),
                *(None if row[name] is None else format(row[name], spec) for name, spec in formats.items()),
                "stale" if row["is_stale"] else "",
            ]
            for row in accuracy
        ]
        names = ["month", "model", "horizon", "flights", "AUC", "(all)", "MAE", "(all)", "arrival AUC", "MAE", ""]
        shown = slice(None if any(row["is_stale"] for row in accuracy) else -1)
        print_table(names[shown], [row[shown] for row in rows], right_aligned=range(2, len(names)))


def print_versions(home: Home) -> None:
    rows = [(version.model, version.name, *_describe(version)) for version in stored_versions(home)]
    print_table(["model", "version", "data from", "to", "state"], rows)


def _describe(version: Version) -> tuple[object, object, str]:
    try:
        version.require_intact()
    except DamagedError as error:
        return "", "", f"damaged: {error}"
    if version.why_set_aside:
        state = f"set aside: {version.why_set_aside}"
    elif version.scorer_of_next_day() != version:
        state = "replaced"
    else:
        state = f"in service until {last_day}" if (last_day := version.last_day_in_service()) else "in service"
    return version.split.first_day, version.split.validate_until, state
