"""What the command line prints on standard output."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from duckdb import DuckDBPyConnection
from rich import box
from rich.console import Console
from rich.table import Table

from knockon.assets.modelling.versions import stored_versions, versions_for
from knockon.assets.months import shift
from knockon.assets.schema import FEATURES, FLIGHTS, TABLES
from knockon.assets.storage import warehouse
from knockon.assets.storage.home import SIMULATED_NOTICE, Home
from knockon.assets.storage.partitions import Slice

MOST_WARNINGS = 12
MOST_METRIC_MONTHS = 3


def _console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    return console if console.is_terminal else Console(markup=False, highlight=False, emoji=False, width=100_000)


def _text(value: Any) -> str:
    """Control characters from a file would otherwise drive the terminal."""
    return "" if value is None else "".join(char if char.isprintable() else " " for char in str(value))


def print_table(names: Sequence[str], rows: Sequence[Sequence[Any]], right: Sequence[bool] = ()) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for index, name in enumerate(names):
        table.add_column(_text(name), justify="right" if right and right[index] else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_text, row))
    _console().print(table)


def print_line(line: str, after_blank: bool = False) -> None:
    print("\n" * after_blank + _text(line))


def spans(months: Sequence[str]) -> str:
    starts = [month for month in months if shift(month, -1) not in months]
    ends = [month for month in months if shift(month, 1) not in months]
    return ", ".join(start if start == end else f"{start} to {end}" for start, end in zip(starts, ends, strict=True))


def print_status(home: Home, months: Sequence[str] = ()) -> None:
    """What the home holds. Warnings and accuracy are limited to `months`, if given."""
    if home.is_simulated:
        print(SIMULATED_NOTICE)
    stored = Slice.of(home, FLIGHTS).months
    with warehouse.read(home) as db:
        print(f"Flights for {spans(stored) or 'no month'}\n")
        counts = [(table.name, db.execute(f"select count(*) from {table.name}").fetchall()[0][0]) for table in TABLES]
        print_table(
            ["table", "rows"],
            [(name, f"{count:,}") for name, count in counts if count or name == FLIGHTS.name],
            [False, True],
        )
        _print_accuracy(db, list(months or stored), home.is_simulated)
        _print_warnings(db, list(months or stored))
    if missing := [month for month in months if month not in stored]:
        print(f"No flights yet for {spans(missing)}")
    if unfinished := sorted(set(stored) - set(Slice.of(home, FEATURES).months)):
        print(f"Not finished: {spans(unfinished)}. Run `knockon ingest` for them again.")
    print(f"\nWarehouse: {home.warehouse}")
    for label, path in (
        ("Report", home.report),
        ("Models", home.root / "models"),
        ("Data Docs", home.data_docs / "index.html"),
    ):
        if path.exists():
            print(f"{label}: {path}")


def _print_accuracy(db: DuckDBPyConnection, months: list[str], is_simulated: bool) -> None:
    rows = db.execute(
        """
        select month, model, horizon_min,
            format('{:,}', max(flights) filter (slice = 'headline')),
            format('{:.4f}', max(value) filter (slice = 'headline' and metric = 'auc')),
            format('{:.4f}', max(value) filter (slice = 'all' and metric = 'auc')),
            format('{:.2f}', max(value) filter (slice = 'headline' and metric = 'mae')),
            format('{:.2f}', max(value) filter (slice = 'all' and metric = 'mae'))
        from metrics where month in ? group by month, model, horizon_min
        qualify dense_rank() over (order by month desc) <= ? order by month, model, horizon_min
        """,
        [months, MOST_METRIC_MONTHS],
    ).fetchall()
    if rows:
        days = "simulated days" if is_simulated else "days"
        print(f"\nAccuracy on {days} after validation, without swapped legs and (all) with them:\n")
        names = ["month", "model", "horizon", "flights", "AUC", "(all)", "MAE", "(all)"]
        print_table(names, rows, [False, False, *[True] * 6])


def _print_warnings(db: DuckDBPyConnection, months: list[str]) -> None:
    rows = db.execute(
        "select list(month order by month), message from (select month, message from quality_warnings union all "
        "select month, 'drift: ' || message from drift where is_drifting) where month in ? group by all order by all",
        [months],
    ).fetchall()
    if rows:
        print()
    for affected, message in rows[-MOST_WARNINGS:]:
        print(f"Warning, {spans(affected)}: {_text(message)}")
    if len(rows) > MOST_WARNINGS:
        print(f"{len(rows) - MOST_WARNINGS} more are in the tables quality_warnings and drift")


def print_versions(home: Home) -> None:
    rows = []
    for version in stored_versions(home):
        next_day = version.split.validate_until + timedelta(days=1)
        is_used = versions_for(home, version.model, [next_day]).get(next_day) == version
        state = (
            f"set aside: {why}" if (why := version.about.get("set_aside")) else "in service" if is_used else "replaced"
        )
        rows.append((version.model, version.name, version.split.first_day, version.split.validate_until, state))
    print_table(["model", "version", "data from", "to", "state"], rows)
