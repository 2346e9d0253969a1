"""What the home holds and what is wrong with it, as plain values that are printed or written as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from knockon.errors import DamagedError
from knockon.months import as_ranges
from knockon.schema import FEATURES, FLIGHTS, TABLES
from knockon.schema.evaluation import METRICS
from knockon.schema.marts import STALE_PARTITIONS
from knockon.staleness import StalePartition, find_stale
from knockon.storage import warehouse
from knockon.storage.check_results import refusals
from knockon.storage.database import fetch_records
from knockon.storage.home import Home
from knockon.storage.partitions import ALL_MONTHS, PartitionSet
from knockon.training.registry import MODELS
from knockon.training.versions import versions_in_service

MOST_METRIC_MONTHS = 3
TABLE_NAMED = {table.name: table for table in TABLES}
Problem = dict[str, Any]


def status_of(home: Home, months: Sequence[str] = ()) -> dict[str, Any]:
    """Warnings and accuracy are limited to `months`, if given. Problems never are."""
    stored, stale = PartitionSet.of(home, FLIGHTS).months, find_stale(home)
    problems = [_problem("refused", [month], result.refusal) for month, result in refusals(home)]
    problems += [*_table_problems(stale), *_model_problems(home)]
    published: dict[str, Any] = {"months": [], "rows": {}, "accuracy": [], "warnings": []}
    try:
        if home.warehouse.exists():
            published = _published(home, list(months or stored))
        if stored and not stale and not warehouse.is_up_to_date(home):
            message = "the warehouse is missing, or older than the monthly files. Run `knockon rebuild`."
            problems.append(_problem("stale", [], message))
    except DamagedError as error:
        problems.append(_problem("damaged", [], str(error)))
    stale_months = {each.month for each in stale if each.table_name == METRICS.name}
    published["accuracy"] = [row | {"is_stale": row["month"] in stale_months} for row in published["accuracy"]]
    paths = {"warehouse": home.warehouse, "report": home.report, "models": home.models}
    paths["data_docs"] = home.data_docs / "index.html"
    return {
        "home": str(home.root),
        "is_simulated": home.is_simulated,
        **published,
        "problems": problems,
        "paths": {name: str(path) for name, path in paths.items() if path.exists()},
    }


def _published(home: Home, months: list[str]) -> dict[str, Any]:
    with warehouse.read(home) as db:
        counts = warehouse.row_counts(db) | {FEATURES.name: PartitionSet.of(home, FEATURES).rows}
        return {
            "months": [row["month"] for row in fetch_records(db, "cli/months")],
            "rows": {table.name: counts[table.name] for table in TABLES if table is not STALE_PARTITIONS},
            "accuracy": fetch_records(db, "cli/accuracy", months=months or [""], most_months=MOST_METRIC_MONTHS),
            "warnings": fetch_records(db, "cli/warnings", months=months or [""]),
        }


def _problem(state: str, months: list[str], message: str, tables: Sequence[str] = ()) -> Problem:
    return {"state": state, "months": months, "tables": [*tables], "message": message}


def _table_problems(stale: list[StalePartition]) -> Iterator[Problem]:
    """One for each state and each command that mends it."""
    groups: dict[tuple[str, str], list[StalePartition]] = {}
    for each in stale:
        groups.setdefault((each.state, each.command), []).append(each)
    for (state, command), partitions in groups.items():
        tables = list(dict.fromkeys(each.table_name for each in partitions))
        months = sorted({each.month for each in partitions} - {ALL_MONTHS})
        models = sorted({each.model for each in partitions} & MODELS.keys())
        subject = ", ".join(tables) + (f" of {', '.join(models)}" if models and command == "score" else "")
        remedy = f"Run `{TABLE_NAMED[tables[0]].command_for(months)}`."
        if command == "ingest":
            remedy = "Run `knockon ingest` for that again, with any --source that it had."
        yield _problem(state, months, f"{subject}{' for ' if months else ''}{as_ranges(months)}. {remedy}", tables)


def _model_problems(home: Home) -> Iterator[Problem]:
    for version in (version for model in MODELS for version in versions_in_service(home, model)):
        try:
            version.require_intact()
        except DamagedError as error:
            yield _problem("damaged", [], str(error))
