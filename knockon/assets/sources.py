"""The assets from the publishers' files to clean flights, weather and TAFs."""

from collections.abc import Callable, Sequence

import dagster as dg

from knockon.assets.checks import check_specs
from knockon.assets.events import Events, finished, is_in_run, month_materialised, requested_months, with_plain_failures
from knockon.assets.metadata import from_declaration, with_notice
from knockon.assets.monthly import Outcome, materialise_tables
from knockon.assets.partitions import BY_MONTH
from knockon.assets.resources import Workspace
from knockon.schema import FLIGHTS, REJECTED_FLIGHTS, WEATHER, WEATHER_FORECASTS, Table
from knockon.sources.collect import collect_flights, collect_tafs, collect_weather
from knockon.sources.file_format import Kind
from knockon.sources.formats import FORMATS
from knockon.sources.manifests import manifest_months
from knockon.sources.source_tables import build_flights, build_tafs, build_weather
from knockon.sources.staged_files import releasing_staged_rows
from knockon.storage.home import Home


def _code_version(kind: Kind) -> str:
    return ", ".join(f"{format.name} {format.code_version}" for format in FORMATS if format.kind == kind)


def _specs(files: str, *tables: Table) -> list[dg.AssetSpec]:
    return [
        dg.AssetSpec(table.name, deps=[files], group_name="staging", kinds={"duckdb"}, **from_declaration(table))
        for table in tables
    ]


def _is_retried_without(context: dg.AssetExecutionContext, files: str) -> bool:
    """A retry leaves out the step that found the files. It must look again, since the user may have mended them."""
    return bool(
        context.run.parent_run_id and context.selected_asset_keys and requested_months(context)
    ) and not is_in_run(context, files)


def _materialise(
    context: dg.AssetExecutionContext,
    home: Home,
    kind: Kind,
    tables: Sequence[Table],
    build: Callable[[Home, str, bool], Outcome],
) -> Events:
    months, known = requested_months(context), manifest_months(home, kind)
    with releasing_staged_rows():
        yield from materialise_tables(
            context, home, tables, months, lambda month: build(home, month, month in months), known
        )


@dg.asset(group_name="sources", kinds={"python"}, code_version=_code_version("flights"), **BY_MONTH)
@with_plain_failures
def bts_files(context: dg.AssetExecutionContext, workspace: Workspace) -> Events:
    """BTS on-time files, downloaded or found under the source folder, kept raw and parsed once."""
    home = workspace.home
    for month, manifest in collect_flights(
        home, requested_months(context), workspace.source, workspace.replace
    ).items():
        if manifest.files:
            metadata = {"files": {file.label: file.rows_by_month[month] for file in reversed(manifest.files)}}
            yield from month_materialised(
                context, "bts_files", month, manifest.content_hash, with_notice(home, metadata)
            )
    yield from finished(context)


@dg.multi_asset(
    specs=_specs("bts_files", FLIGHTS, REJECTED_FLIGHTS), check_specs=check_specs(FLIGHTS), can_subset=True, **BY_MONTH
)
@with_plain_failures
def flights(context: dg.AssetExecutionContext, workspace: Workspace) -> Events:
    if _is_retried_without(context, "bts_files"):
        collect_flights(workspace.home, requested_months(context), workspace.source, workspace.replace)
    yield from _materialise(context, workspace.home, "flights", (FLIGHTS, REJECTED_FLIGHTS), build_flights)


@dg.asset(
    group_name="sources", kinds={"python"}, deps=[FLIGHTS.name], code_version=_code_version("weather"), **BY_MONTH
)
@with_plain_failures
def lcd_files(context: dg.AssetExecutionContext, workspace: Workspace) -> Events:
    """NOAA station-years for the airports that the month's flights use, kept raw and parsed once."""
    home = workspace.home
    for month, manifest in collect_weather(
        home, requested_months(context), workspace.source, workspace.replace
    ).items():
        if manifest.stations:
            metadata = {"airports": len(manifest.stations), "is_incomplete": manifest.is_incomplete}
            yield from month_materialised(
                context, "lcd_files", month, manifest.content_hash, with_notice(home, metadata)
            )
    yield from finished(context)


@dg.multi_asset(specs=_specs("lcd_files", WEATHER), check_specs=check_specs(WEATHER), can_subset=True, **BY_MONTH)
@with_plain_failures
def weather(context: dg.AssetExecutionContext, workspace: Workspace) -> Events:
    if _is_retried_without(context, "lcd_files"):
        collect_weather(workspace.home, requested_months(context), workspace.source, workspace.replace)
    yield from _materialise(context, workspace.home, "weather", (WEATHER,), build_weather)


@dg.asset(group_name="sources", kinds={"python"}, deps=[FLIGHTS.name], code_version=_code_version("tafs"), **BY_MONTH)
@with_plain_failures
def taf_files(context: dg.AssetExecutionContext, workspace: Workspace) -> Events:
    """TAFs as issued, from IEM's archive or the source folder. If IEM does not answer, the month goes on without."""
    home = workspace.home
    for month, manifest in collect_tafs(home, requested_months(context), workspace.source, workspace.replace).items():
        if manifest.files:
            metadata = with_notice(home, {"files": len(manifest.files), "is_incomplete": manifest.is_incomplete})
            yield from month_materialised(context, "taf_files", month, manifest.content_hash, metadata)
    yield from finished(context)


@dg.multi_asset(
    specs=_specs("taf_files", WEATHER_FORECASTS),
    check_specs=check_specs(WEATHER_FORECASTS),
    can_subset=True,
    **BY_MONTH,
)
@with_plain_failures
def weather_forecasts(context: dg.AssetExecutionContext, workspace: Workspace) -> Events:
    if _is_retried_without(context, "taf_files"):
        collect_tafs(workspace.home, requested_months(context), workspace.source, workspace.replace)
    yield from _materialise(context, workspace.home, "tafs", (WEATHER_FORECASTS,), build_tafs)


ASSETS = [bts_files, flights, lcd_files, weather, taf_files, weather_forecasts]
