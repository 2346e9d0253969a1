"""The assets from the publishers' files to clean flights and weather."""

from collections.abc import Mapping
from functools import partial

import dagster as dg

from knockon.assets.checks import check_specs
from knockon.assets.metadata import Results, from_declaration, month_results, with_notice
from knockon.assets.monthly import BY_MONTH, materialise_tables
from knockon.assets.resources import Workspace
from knockon.schema import FLIGHTS, REJECTED_FLIGHTS, WEATHER
from knockon.sources.collect import collect_flights, collect_weather
from knockon.sources.file_format import Kind
from knockon.sources.formats import FORMATS
from knockon.sources.manifests import Manifest
from knockon.sources.source_tables import build_flights, build_weather
from knockon.sources.staged_files import releasing_staged_rows


def _code_version(kind: Kind) -> str:
    return ", ".join(f"{format.name} {format.code_version}" for format in FORMATS if format.kind == kind)


def _data_versions(manifests: Mapping[str, Manifest]) -> dict[str, str]:
    return {month: manifest.content_hash for month, manifest in manifests.items()}


@dg.asset(group_name="sources", kinds={"python"}, code_version=_code_version("flights"), **BY_MONTH)
def bts_files(context: dg.AssetExecutionContext, workspace: Workspace) -> Results:
    """BTS on-time files, downloaded or found under the source folder, kept raw and parsed once."""
    manifests = collect_flights(workspace.home, list(context.partition_keys), workspace.source)
    rows = {month: sum(file.rows_by_month[month] for file in manifest.files) for month, manifest in manifests.items()}
    waiting = ", ".join(month for month, count in rows.items() if not count)
    metadata = with_notice(workspace.home, {"rows_by_month": rows, "waiting": waiting or "none"})
    yield from month_results(context, "bts_files", _data_versions(manifests), metadata)


@dg.multi_asset(
    specs=[
        dg.AssetSpec(table.name, deps=[bts_files], group_name="staging", kinds={"duckdb"}, **from_declaration(table))
        for table in (FLIGHTS, REJECTED_FLIGHTS)
    ],
    check_specs=check_specs(FLIGHTS),
    **BY_MONTH,
)
def flights(context: dg.AssetExecutionContext, workspace: Workspace) -> Results:
    home, months = workspace.home, list(context.partition_keys)
    with releasing_staged_rows():
        build = partial(build_flights, home, replace=workspace.replace)
        yield from materialise_tables(context, home, (FLIGHTS, REJECTED_FLIGHTS), months, build)


@dg.asset(
    group_name="sources", kinds={"python"}, deps=[FLIGHTS.name], code_version=_code_version("weather"), **BY_MONTH
)
def lcd_files(context: dg.AssetExecutionContext, workspace: Workspace) -> Results:
    """NOAA station-years for the airports that the month's flights use, kept raw and parsed once."""
    manifests = collect_weather(workspace.home, list(context.partition_keys), workspace.source, workspace.replace)
    airports = {month: len(manifest.stations) for month, manifest in manifests.items()}
    metadata = with_notice(workspace.home, {"airports_by_month": airports})
    yield from month_results(context, "lcd_files", _data_versions(manifests), metadata)


@dg.asset(
    deps=[lcd_files],
    group_name="staging",
    kinds={"duckdb"},
    check_specs=check_specs(WEATHER),
    **from_declaration(WEATHER),
    **BY_MONTH,
)
def weather(context: dg.AssetExecutionContext, workspace: Workspace) -> Results:
    home, months = workspace.home, list(context.partition_keys)
    with releasing_staged_rows():
        build = partial(build_weather, home, replace=workspace.replace)
        yield from materialise_tables(context, home, (WEATHER,), months, build)


ASSETS = [bts_files, flights, lcd_files, weather]
