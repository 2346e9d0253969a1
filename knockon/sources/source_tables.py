"""Store a month of `flights`, `rejected_flights`, `weather` or `weather_forecasts` from its staged files."""

from datetime import datetime, time

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.months import first_day, last_day, shift
from knockon.progress import log
from knockon.schema import FLIGHTS, REJECTED_FLIGHTS, WEATHER, WEATHER_FORECASTS
from knockon.sources.airports import AIRPORTS_VERSION
from knockon.sources.anomalies import anomalies
from knockon.sources.file_format import Kind
from knockon.sources.flight_cleaning import Conflict, Rejection, clean_flights
from knockon.sources.manifests import (
    ListedFile,
    Manifest,
    accept,
    accepted_manifest,
    current_manifest,
    manifest_to_build,
)
from knockon.sources.merging import without_corrected_files
from knockon.sources.staged_files import staged_flights, staged_reports
from knockon.sources.taf_cleaning import clean_tafs
from knockon.sources.taf_groups import GROUPS
from knockon.sources.weather_cleaning import clean_weather
from knockon.storage.database import connect, span_of_month, with_declared_columns
from knockon.storage.files import digest
from knockon.storage.home import Home
from knockon.storage.partitions import Partition
from knockon.storage.row_changes import RowChanges, compare_with_stored
from knockon.storage.validation import CheckError, validate

MOST_SHARE_REMOVED = 0.1  # of a stored month's rows, by a publisher's new edition
MOST_SHARE_UNUSABLE = 0.25
MOST_REASONS = 4


def build_flights(home: Home, month: str, is_requested: bool = True) -> RowChanges | None:
    """Returns None if there was nothing to do. A month that the run did not ask for takes no new files."""
    flights, rejected = Partition(home, FLIGHTS, month), Partition(home, REJECTED_FLIGHTS, month)
    with flights.lock(), manifest_to_build(home, "flights", month, is_requested) as manifest:
        if not manifest.files or are_flights_up_to_date(home, month, manifest):
            accept(home, "flights", month, manifest, is_requested)
            return None
        with connect(home) as db:
            rows = [staged_flights(home, file, month) for file in manifest.files]
            ranks = [file.source_rank for file in manifest.files]
            clean = clean_flights(db, rows, (first_day(month), last_day(month)), source_ranks=ranks)
            if manifest.content_hash != accepted_manifest(home, "flights", month).content_hash:
                _refuse_conflicts(clean.conflicts, month, manifest.files)
                _refuse_mostly_unusable(
                    clean.rejections, month, [each for each in manifest.files if not each.source_rank]
                )
            if reasons := [f"{each.rows:,} for: {each.reason}" for each in clean.rejections[:MOST_REASONS]]:
                log(f"rejected_flights {month}: {' | '.join(reasons)}")
            kept = clean.kept.append_column("is_anomaly", pa.array(anomalies(clean.kept)))
            if not clean.is_newest.all():
                # Among the stored flights, a source with wrong clocks could pass, and overwrite good rows.
                db.register("draft", kept.filter(clean.is_newest))
                validate(db, flights, is_whole_month=False)
                db.unregister("draft")
            manifest = without_corrected_files(manifest, clean.used_files) if is_requested else manifest
            input_hash = digest(manifest.content_hash, AIRPORTS_VERSION)
            changes = _store(db, flights, kept, input_hash, "flights", manifest)
            rejected.write_tables(db, [_as_read(clean.rejected, month)], input_hash)
        accept(home, "flights", month, manifest, is_requested)
    return changes


def are_flights_up_to_date(home: Home, month: str, manifest: Manifest) -> bool:
    input_hash = digest(manifest.content_hash, AIRPORTS_VERSION)
    return all(Partition(home, table, month).is_up_to_date(input_hash) for table in (FLIGHTS, REJECTED_FLIGHTS))


def build_weather(home: Home, month: str, is_requested: bool = True) -> RowChanges | None:
    """Returns None if there was nothing to do. A month that the run did not ask for takes no new files."""
    weather, changes = Partition(home, WEATHER, month), None
    with weather.lock(), manifest_to_build(home, "weather", month, is_requested) as manifest:
        margin = _margin_files(home, "weather", month, manifest)
        input_hash = _weather_input_hash(manifest, margin)
        if manifest.files and (manifest.stations or weather.path.exists()) and not weather.is_up_to_date(input_hash):
            with connect(home, **span_of_month(month)) as db:
                select = with_declared_columns(WEATHER)
                if manifest.stations:
                    before_month = pc.field("local_time") < datetime.combine(first_day(month), time())
                    reports = [staged_reports(home, file).filter(before_month) for file in margin]
                    reports += [staged_reports(home, file) for file in manifest.files]
                    select = clean_weather(db, reports, manifest.served, month, (first_day(month), last_day(month)))
                changes = _store(db, weather, db.sql(select).to_arrow_table(), input_hash, "weather", manifest)
        accept(home, "weather", month, manifest, is_requested)
    return changes


def build_tafs(home: Home, month: str, is_requested: bool = True) -> RowChanges | None:
    """Returns None if there was nothing to do. A month that the run did not ask for takes no new files."""
    tafs, changes = Partition(home, WEATHER_FORECASTS, month), None
    with tafs.lock(), manifest_to_build(home, "tafs", month, is_requested) as manifest:
        margin = _margin_files(home, "tafs", month, manifest)
        input_hash = _weather_input_hash(manifest, margin)
        if manifest.files and not tafs.is_up_to_date(input_hash):
            before_month = pc.field("issued_utc") < datetime.combine(first_day(month), time())
            groups = [staged_reports(home, file, GROUPS).filter(before_month) for file in margin]
            groups += [staged_reports(home, file, GROUPS) for file in manifest.files]
            with connect(home, **span_of_month(month)) as db:
                rows = db.sql(clean_tafs(db, groups, (first_day(month), last_day(month)))).to_arrow_table()
                changes = _store(db, tafs, rows, input_hash, "tafs", manifest)
        accept(home, "tafs", month, manifest, is_requested)
    return changes


def is_weather_up_to_date(home: Home, kind: Kind, month: str, manifest: Manifest) -> bool:
    """For the reports, or for the TAFs."""
    input_hash = _weather_input_hash(manifest, _margin_files(home, kind, month, manifest))
    return Partition(home, WEATHER if kind == "weather" else WEATHER_FORECASTS, month).is_up_to_date(input_hash)


def _weather_input_hash(manifest: Manifest, margin: list[ListedFile]) -> str:
    return digest(manifest.content_hash, [file.id for file in margin], AIRPORTS_VERSION)


def _margin_files(home: Home, kind: Kind, month: str, manifest: Manifest) -> list[ListedFile]:
    """A month holds the last days of the one before. Where that one was given other files, its reports count here."""
    before = shift(month, -1)
    theirs, ours = (
        [file for file in each.files if before in file.rows_by_month]
        for each in (current_manifest(home, kind, before), manifest)
    )
    return [] if [file.id for file in theirs] == [file.id for file in ours] else theirs


def _as_read(rejected: pa.Table, month: str) -> pa.Table:
    """The rejected rows as text, in which an empty field is null."""
    columns = {name: rejected[name].cast(pa.string()) for name in rejected.schema.names}
    columns = {name: pc.if_else(pc.equal(column, ""), None, column) for name, column in columns.items()}
    return pa.table(columns | {"month": pa.repeat(month, rejected.num_rows)})


def _refuse_conflicts(conflicts: list[Conflict], month: str, files: list[ListedFile]) -> None:
    if described := [
        f"{files[each.first_file].label} and {files[each.second_file].label} disagree on {each.flights:,} flight(s), "
        f"such as {each.example}"
        for each in conflicts[:MOST_REASONS]
    ]:
        raise CheckError(
            f"flights {month}: {' | '.join(described)}. Remove the wrong file, or give each as a --source of its own, "
            "the right one last"
        )


def _refuse_mostly_unusable(rejections: list[Rejection], month: str, files: list[ListedFile]) -> None:
    """A few bad rows are the source's own errors. Very many mean that the file is not what it seems."""
    unusable = [rejection for rejection in rejections if rejection.is_unusable]
    count, total = sum(rejection.rows for rejection in unusable), sum(file.rows_by_month[month] for file in files)
    if count == total or count >= max(100, MOST_SHARE_UNUSABLE * total):
        names = ", ".join(file.label or file.name for file in files)
        raise CheckError(
            f"flights {month} failed its checks: {count:,} of {total:,} rows in {names} are unusable, "
            f"mostly for: {unusable[0].reason} (such as {'; '.join(unusable[0].examples)})"
        )


def _store(
    db: DuckDBPyConnection, partition: Partition, rows: pa.Table, input_hash: str, kind: Kind, manifest: Manifest
) -> RowChanges:
    changes = RowChanges()

    def check() -> None:
        nonlocal changes
        changes = compare_with_stored(db, partition)
        _refuse_removal(partition, changes, manifest, accepted_manifest(partition.home, kind, partition.month))
        validate(db, partition)

    partition.write(db, rows, input_hash, check)
    return changes


def _refuse_removal(partition: Partition, changes: RowChanges, manifest: Manifest, accepted: Manifest) -> None:
    if not changes.removed or manifest.is_replacement:
        return
    loss = f"{partition.table.name} {partition.month} would lose {changes.removed:,} of its {changes.stored:,} rows"
    if not accepted.files:
        raise CheckError(
            f"{loss}, because its manifest in {partition.home.manifests} is lost or damaged: give all of its files "
            f"again as one --source (copies are under {partition.home.raw}), or add --replace"
        )
    if partition.table is WEATHER_FORECASTS:
        return  # a TAF goes only when another edition of it comes, which may have fewer groups
    if changes.removed > MOST_SHARE_REMOVED * changes.stored and manifest.overrides == accepted.overrides:
        raise CheckError(
            f"{loss} to a new edition of the publisher's file: get the whole file, rename it to have it added to the "
            "month, or add --replace if you mean it"
        )
