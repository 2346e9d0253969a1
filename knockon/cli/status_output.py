"""What `status` and `models` print, as do the commands that end with the same summary."""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from knockon.cli.printing import print_line, print_notice, print_table
from knockon.months import as_ranges
from knockon.schema import FEATURES, FLIGHTS
from knockon.storage import warehouse
from knockon.storage.database import fetch_rows
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.training.versions import Version, stored_versions

MOST_WARNINGS = 12
MOST_METRIC_MONTHS = 3


def print_status(home: Home, months: Sequence[str] = ()) -> None:
    """What the home holds. Warnings and accuracy are limited to `months`, if given."""
    print_notice(home)
    stored = PartitionSet.of(home, FLIGHTS).months
    with warehouse.read(home) as db:
        print(f"Flights for {as_ranges(stored) or 'no month'}\n")
        counts = warehouse.row_counts(db)
        rows = [(name, f"{count:,}") for name, count in counts.items() if count or name == FLIGHTS.name]
        print_table(["table", "rows"], rows, right_aligned=[1])
        if shown := list(months or stored):
            _print_accuracy(db, shown, home.is_simulated)
            _print_warnings(db, shown)
    if missing := [month for month in months if month not in stored]:
        print(f"No flights yet for {as_ranges(missing)}")
    if unfinished := sorted(set(stored) - set(PartitionSet.of(home, FEATURES).months)):
        print(f"Not finished: {as_ranges(unfinished)}. Run `knockon ingest` for them again.")
    print(f"\nWarehouse: {home.warehouse}")
    for label, path in (("Report", home.report), ("Models", home.models), ("Data Docs", home.data_docs / "index.html")):
        if path.exists():
            print(f"{label}: {path}")


def _print_accuracy(db: DuckDBPyConnection, months: list[str], is_simulated: bool) -> None:
    if rows := fetch_rows(db, "cli/accuracy", months=months, most_months=MOST_METRIC_MONTHS):
        days = "simulated days" if is_simulated else "days"
        print(f"\nAccuracy on {days} after validation, without swapped legs and (all) with them:\n")
        names = ["month", "model", "horizon", "flights", "AUC", "(all)", "MAE", "(all)"]
        print_table(names, rows, right_aligned=range(2, len(names)))


def _print_warnings(db: DuckDBPyConnection, months: list[str]) -> None:
    rows = fetch_rows(db, "cli/warnings", months=months)
    for index, (affected, message) in enumerate(rows[-MOST_WARNINGS:]):
        print_line(f"Warning, {as_ranges(affected)}: {message}", after_blank=index == 0)
    if len(rows) > MOST_WARNINGS:
        print(f"{len(rows) - MOST_WARNINGS} more are in the tables quality_warnings and drift")


def print_versions(home: Home) -> None:
    rows = [
        (version.model, version.name, version.split.first_day, version.split.validate_until, _state(version))
        for version in stored_versions(home)
    ]
    print_table(["model", "version", "data from", "to", "state"], rows)


def _state(version: Version) -> str:
    if version.why_set_aside:
        return f"set aside: {version.why_set_aside}"
    return "in service" if version.scorer_of_next_day() == version else "replaced"
