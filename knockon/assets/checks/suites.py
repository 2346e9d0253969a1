"""Run a table's rules with Great Expectations, and write the result as a Data Docs page."""

import os
import warnings
from functools import cache
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.assets.checks.rules import Rule, rules_for
from knockon.assets.storage.engine import bind_steps, query
from knockon.assets.storage.files import write_text
from knockon.assets.storage.partitions import Partition
from knockon.assets.turns import one_at_a_time
from knockon.errors import UserError

EXAMPLES = 3
WHOLE_UP_TO = 50_000


class CheckError(UserError):
    """A month was refused. Whatever was stored for it stays."""


def audit(db: DuckDBPyConnection, partition: Partition) -> None:
    """Check the view `draft`. GX has no DuckDB source, so it gets a frame of just the columns that the rules name.

    Each rule is about one column, so a large month passes exactly if that column's extremes do. Only a month that
    fails on those is handed over whole, for the counts and the examples.
    """
    table, rules = partition.table, rules_for(partition.table)
    label = f"{table.name} {partition.month}{' (simulated)' if partition.home.is_simulated else ''}"
    checked = f"({query(f'checks/{table.name}')})"
    db.execute(f"create or replace view hashed as select *, hash({', '.join(table.key)}) as key_hash from draft")
    bind_steps(db, "checks/keyed")
    [(rows,)] = db.execute("select count(*) from draft").fetchall()
    if rows > WHOLE_UP_TO:
        extremes = db.sql(f"select {', '.join(_extremes(rules))} from {checked}").to_arrow_table()
        if _validate(partition, f"{label}, extremes of {rows:,} rows", rules, extremes).success:
            return
    columns = ", ".join(dict.fromkeys([*table.key, *(rule.column for rule in rules)]))
    frame = db.sql(f"select {columns} from {checked}").to_arrow_table()
    result = _validate(partition, label, rules, frame)

    faults = []
    for outcome in result.results:
        if not outcome.success and outcome.expectation_config:
            rule = rules[outcome.expectation_config.meta["rule"]]
            if "unexpected_count" not in outcome.result:
                raise RuntimeError(f"the check of {table.name}.{rule.column} did not run: {outcome.exception_info}")
            shown = frame.select([*dict.fromkeys([*table.key, rule.column])])
            faulty = shown.take(outcome.result["partial_unexpected_index_list"]).to_pylist()
            examples = "; ".join(" ".join(map(str, row.values())) for row in faulty)
            count = outcome.result["unexpected_count"]
            faults.append(f"{rule.column}: {count:,} of {len(frame):,} rows {rule.fault} (such as {examples})")
    if faults:
        raise CheckError(f"{label} failed its checks: {' | '.join(faults)}")


def _extremes(rules: list[Rule]) -> list[str]:
    """Three rows: each column's lowest and highest value, and a null if it has one.

    Where a share of rows may break a rule, that share is cut off first, half from each end.
    """
    columns = {}
    for rule in rules:
        name, spared = rule.column, (1 - rule.mostly) / 2
        ends = (
            [f"quantile_disc({name}, {share})" for share in (spared, 1 - spared)]
            if spared
            else [f"min({name})", f"max({name})"]
        )
        columns[name] = f"unnest([{', '.join(ends)}, if(count({name}) < count(*), null, {ends[0]})]) as {name}"
    return list(columns.values())


@one_at_a_time()
def _validate(partition: Partition, label: str, rules: list[Rule], rows: pa.Table) -> Any:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("knockon").add_dataframe_asset(partition.table.name)
    batch = asset.add_batch_definition_whole_dataframe(partition.month).get_batch({"dataframe": rows.to_pandas()})
    suite = gx.ExpectationSuite(label, [_expectation(rule, index) for index, rule in enumerate(rules)])
    with warnings.catch_warnings(action="ignore"):
        result = batch.validate(suite, result_format={"result_format": "SUMMARY", "partial_unexpected_count": EXAMPLES})
        _write_page(partition, result)
    return result


def _expectation(rule: Rule, index: int) -> Any:
    import great_expectations.expectations as expect

    common: dict[str, Any] = {"column": rule.column, "mostly": rule.mostly, "meta": {"rule": index}}
    if rule.demand == "present":
        return expect.ExpectColumnValuesToNotBeNull(**common)
    if rule.demand == "absent":
        return expect.ExpectColumnValuesToBeNull(**common)
    return expect.ExpectColumnValuesToBeBetween(min_value=rule.demand[0], max_value=rule.demand[1], **common)


@cache
def _page_view() -> Any:
    from great_expectations.render.view import DefaultJinjaPageView

    return DefaultJinjaPageView()


def _write_page(partition: Partition, result: Any) -> None:
    from great_expectations.render.renderer import ValidationResultsPageRenderer

    docs = partition.home.data_docs
    page = _page_view().render(ValidationResultsPageRenderer().render(result), show_how_to_buttons=False)
    write_text(docs / f"{partition.table.name}-{partition.month}.html", page)
    with partition.home.lock("data-docs"):
        links = "".join(f'<li><a href="{path.name}">{path.stem}</a>' for path in sorted(docs.glob("*-*.html")))
        write_text(docs / "index.html", f"<!doctype html><title>Data Docs</title><h1>Data Docs</h1><ul>{links}</ul>")
