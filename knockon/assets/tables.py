"""Assets from the raw files to the features and the analysts' tables."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import dagster as dg

from knockon.assets.checks.rules import CROSS_CHECKS, rules_for
from knockon.assets.checks.suites import CheckError
from knockon.assets.cleaning import build_flights, build_weather
from knockon.assets.derivations import MONTHLY, Derivation
from knockon.assets.resources import (
    BY_MONTH,
    MONTHS_AT_ONCE,
    Results,
    Workspace,
    build_each,
    counted,
    declared,
    marked,
    selected,
    trailing,
    warnings_in,
)
from knockon.assets.schema import FLIGHTS, QUALITY_WARNINGS, REJECTED_FLIGHTS, WEATHER, Table
from knockon.assets.sources.collect import collect_flights, collect_weather
from knockon.assets.storage.home import Home

SUITE, QUIET_FAULTS = "expectations", "quiet_faults"


@dg.asset(group_name="sources", kinds={"python"}, **BY_MONTH)
def bts_files(context: dg.AssetExecutionContext, workspace: Workspace) -> dg.MaterializeResult[Any]:
    """BTS on-time files, downloaded or found under the source folder, kept raw and parsed once."""
    found = collect_flights(workspace.home, list(context.partition_keys), workspace.source)
    rows = {month: sum(file.rows_by_month[month] for file in manifest.files) for month, manifest in found.items()}
    waiting = ", ".join(month for month, count in rows.items() if not count)
    return dg.MaterializeResult(metadata=marked(workspace.home, {"rows_by_month": rows, "waiting": waiting or "none"}))


@dg.asset(group_name="sources", kinds={"python"}, deps=[FLIGHTS.name], **BY_MONTH)
def lcd_files(context: dg.AssetExecutionContext, workspace: Workspace) -> dg.MaterializeResult[Any]:
    """NOAA station-years for the airports that the month's flights use, kept raw and parsed once."""
    found = collect_weather(workspace.home, list(context.partition_keys), workspace.source, workspace.replace)
    airports = {month: len(manifest.stations) for month, manifest in found.items()}
    return dg.MaterializeResult(metadata=marked(workspace.home, {"airports_by_month": airports}))


def _checks_on(table: Table) -> list[dg.AssetCheckSpec]:
    if table is QUALITY_WARNINGS:
        about = "Missing days or carriers, arrival clocks, chain rate and weather coverage. Warns, and goes on."
        return [dg.AssetCheckSpec(QUIET_FAULTS, asset=table.name, description=about)]
    about = "A Great Expectations suite, run on each month before it may replace the stored one."
    return [dg.AssetCheckSpec(SUITE, asset=table.name, description=about, blocking=True)] * (table.name in CROSS_CHECKS)


def _materialise(home: Home, tables: list[Table], months: list[str], build: Callable[[str], bool]) -> Results:
    """One refused month does not keep the others from being stored, but it blocks everything downstream."""
    refusals = []

    def attempt(month: str) -> bool:
        try:
            return build(month)
        except CheckError as error:
            refusals.append(str(error))
            return False

    table = tables[0]
    rebuilt = build_each(home, table, months, attempt, MONTHS_AT_ONCE)
    refusals.sort()
    if table.name in CROSS_CHECKS:
        about: dict[str, Any] = {
            "rules": len(rules_for(table)),
            "data_docs": dg.MetadataValue.path(home.data_docs / "index.html"),
        }
        failure = " || ".join(refusals) or None
        yield dg.AssetCheckResult(
            passed=not refusals, asset_key=table.name, check_name=SUITE, description=failure, metadata=about
        )
    if refusals:
        raise CheckError(" || ".join(refusals))
    for each in tables:
        yield dg.MaterializeResult(asset_key=each.name, metadata=counted(home, each, months, rebuilt))


@dg.multi_asset(
    specs=[
        dg.AssetSpec(table.name, deps=[bts_files], group_name="staging", kinds={"duckdb"}, **declared(table))
        for table in (FLIGHTS, REJECTED_FLIGHTS)
    ],
    check_specs=_checks_on(FLIGHTS),
    **BY_MONTH,
)
def flights(context: dg.AssetExecutionContext, workspace: Workspace) -> Results:
    home, months = workspace.home, list(context.partition_keys)
    yield from _materialise(
        home, [FLIGHTS, REJECTED_FLIGHTS], months, lambda month: build_flights(home, month, workspace.replace)
    )


@dg.asset(
    deps=[lcd_files],
    group_name="staging",
    kinds={"duckdb"},
    check_specs=_checks_on(WEATHER),
    **declared(WEATHER),
    **BY_MONTH,
)
def weather(context: dg.AssetExecutionContext, workspace: Workspace) -> Results:
    home, months = workspace.home, list(context.partition_keys)
    yield from _materialise(home, [WEATHER], months, lambda month: build_weather(home, month, workspace.replace))


def _derived(derivation: Derivation) -> dg.AssetsDefinition:
    table = derivation.table
    deps = [trailing(source.name, months_back) for source, months_back in derivation.look_back.items()]
    group = Path(derivation.steps[-1]).parent.name

    @dg.multi_asset(
        name=table.name,
        specs=[
            dg.AssetSpec(each.name, deps=deps, group_name=group, kinds={"duckdb"}, **declared(each))
            for each in derivation.tables
        ],
        check_specs=_checks_on(table),
        can_subset=True,
        **BY_MONTH,
    )
    def derived(context: dg.AssetExecutionContext, workspace: Workspace) -> Results:
        home, asked = workspace.home, list(context.partition_keys)
        tables = selected(context, derivation.tables)
        months = derivation.affected(home, asked)
        yield from _materialise(home, tables or [table], months, lambda month: derivation.build(home, month))
        if table is QUALITY_WARNINGS:
            yield warnings_in(home, table, QUIET_FAULTS, asked)

    return derived


ASSETS = [bts_files, flights, lcd_files, weather, *map(_derived, MONTHLY)]
