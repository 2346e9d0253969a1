"""Check a month against its table's expectations with Great Expectations, before it is stored."""

import os
import warnings
from dataclasses import replace
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from knockon.errors import UserError
from knockon.schema import FEATURES, FLIGHTS, WEATHER, WEATHER_FORECASTS
from knockon.schema.expectations import EXPECTATIONS, Expectation
from knockon.storage.check_results import CheckResult, RuleResult, record_pass
from knockon.storage.database import create_view, create_views, query
from knockon.storage.locks import LIBRARY_LOCK
from knockon.storage.partitions import Partition, PartitionSet

EXAMPLE_ROWS = 3
MOST_ROWS_CHECKED_WHOLE = 50_000
CHECK_QUERIES = {
    FLIGHTS.name: "checks/flights",
    WEATHER.name: "checks/weather",
    WEATHER_FORECASTS.name: "checks/weather_forecasts",
    FEATURES.name: "checks/features",
}


class CheckError(UserError):
    """A month was refused. Whatever was stored for it before stays."""

    def __init__(self, message: str, result: CheckResult | None = None) -> None:
        super().__init__(message)
        self.result = replace(result or CheckResult(), refusal=message)


def validate(db: DuckDBPyConnection, partition: Partition, is_whole_month: bool = True) -> None:
    """Check the view `draft`, and raise a CheckError that names the failing columns and some of their rows.

    Great Expectations cannot read DuckDB, so it is given a frame of just the columns that the expectations name. Each
    expectation is about one column, so a large month passes exactly if that column's extremes do. Such a month is
    handed over whole only if the extremes fail, to get the counts and the examples.
    """
    table, expectations = partition.table, EXPECTATIONS[partition.table.name]
    label = f"{table.name} {partition.month}{' (simulated)' if partition.home.is_simulated else ''}"
    create_view(db, "hashed_draft", f"select *, hash({', '.join(table.key)}) as key_hash from draft")
    create_views(db, "checks/key_counts")
    checked, [(row_count,)] = db.sql(query(CHECK_QUERIES[table.name])), db.sql("select count(*) from draft").fetchall()
    figures, failures = _figures(checked, expectations), {}
    is_large = row_count > MOST_ROWS_CHECKED_WHOLE
    if not (is_large and _run_suite(partition, label, expectations, _extremes(figures)).success):
        names = dict.fromkeys([*table.key, *(expectation.column for expectation in expectations)])
        rows = checked.project(", ".join(names)).to_arrow_table()
        for outcome in _run_suite(partition, label, expectations, rows).results:
            if not outcome.success:
                index = outcome.expectation_config.meta["index"]
                message = _describe_failure(outcome, expectations[index], rows, table.key)
                failures[index] = message, outcome.result["unexpected_count"]
    rules = [
        _rule_result(each, figures[each.column][0].as_py(), failures[index][1] if index in failures else None)
        for index, each in enumerate(expectations)
    ]
    if failures:
        messages = " | ".join(message for message, _ in failures.values())
        raise CheckError(f"{label} failed its checks: {messages}", CheckResult(row_count, rules))
    if is_whole_month:
        record_pass(partition, CheckResult(row_count, rules))


def validate_stored(db: DuckDBPyConnection, partition: Partition) -> None:
    create_view(db, "draft", PartitionSet(partition.table, (partition,)).select)
    validate(db, partition)


def _figures(checked: DuckDBPyRelation, expectations: list[Expectation]) -> pa.Table:
    """One row, with a struct for each column: its range, its nulls, and the extremes that must meet its rules.

    Where a share of the rows may fail, that share is cut off the extremes, half from each end.
    """
    aggregates = {}
    for expectation in expectations:
        name, trimmed = expectation.column, (1 - expectation.mostly) / 2
        low, high, tolerated = f"min({name})", f"max({name})", "0"
        if trimmed and isinstance(bounds := expectation.condition, tuple):
            low, high = f"quantile_disc({name}, {trimmed})", f"quantile_disc({name}, {1 - trimmed})"
            tolerated = f"count(*) filter ({name} not between {bounds[0]} and {bounds[1]})"
        extremes = f"[{low}, {high}, if(count({name}) < count(*), null, {low})]"
        real = f"lowest: min({name})::varchar, highest: max({name})::varchar, blank: count(*) - count({name})"
        aggregates[name] = f"{{extremes: {extremes}, {real}, tolerated: {tolerated}}} as {name}"
    return checked.aggregate(", ".join(aggregates.values())).to_arrow_table()


def _extremes(figures: pa.Table) -> pa.Table:
    """Three rows: each column's lowest value, its highest, and a null if it has one."""
    return pa.table({name: figures[name][0]["extremes"].values for name in figures.column_names})


def _rule_result(expectation: Expectation, figures: dict[str, Any], failing: int | None) -> RuleResult:
    span = figures["lowest"] or "", figures["highest"] or ""
    breaking = figures["tolerated"] if failing is None else failing
    return RuleResult(expectation.column, expectation.rule, failing is None, breaking, figures["blank"], *span)


def _describe_failure(outcome: Any, expectation: Expectation, rows: pa.Table, key: tuple[str, ...]) -> str:
    if "unexpected_count" not in outcome.result:
        raise RuntimeError(f"the check of {expectation.column} did not run: {outcome.exception_info}")
    shown = rows.select(list(dict.fromkeys([*key, expectation.column])))
    failing = shown.take(outcome.result["partial_unexpected_index_list"]).to_pylist()
    examples = "; ".join(" ".join(map(str, row.values())) for row in failing)
    count = outcome.result["unexpected_count"]
    return f"{expectation.column}: {count:,} of {len(rows):,} rows {expectation.failure} (such as {examples})"


def _run_suite(partition: Partition, label: str, expectations: list[Expectation], rows: pa.Table) -> Any:
    with LIBRARY_LOCK:
        os.environ["GX_ANALYTICS_ENABLED"] = "false"
        import great_expectations as gx
        from great_expectations.data_context.types.base import ProgressBarsConfig

        context = gx.get_context(mode="ephemeral")
        context.variables.progress_bars = ProgressBarsConfig(globally=False)
        asset = context.data_sources.add_pandas("knockon").add_dataframe_asset(partition.table.name)
        batch = asset.add_batch_definition_whole_dataframe(partition.month).get_batch({"dataframe": rows.to_pandas()})
        suite = gx.ExpectationSuite(label, [_to_gx(each, index) for index, each in enumerate(expectations)])
        result_format = {"result_format": "SUMMARY", "partial_unexpected_count": EXAMPLE_ROWS}
        with warnings.catch_warnings(action="ignore"):
            return batch.validate(suite, result_format=result_format)


def _to_gx(expectation: Expectation, index: int) -> Any:
    import great_expectations.expectations as expect

    common: dict[str, Any] = {"column": expectation.column, "mostly": expectation.mostly, "meta": {"index": index}}
    if expectation.condition == "not null":
        return expect.ExpectColumnValuesToNotBeNull(**common)
    if expectation.condition == "null":
        return expect.ExpectColumnValuesToBeNull(**common)
    low, high = expectation.condition
    return expect.ExpectColumnValuesToBeBetween(min_value=low, max_value=high, **common)
