"""Store a month of `flights`, `rejected_flights` or `weather` from its staged files."""

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.months import first_day, last_day
from knockon.progress import log
from knockon.schema import FLIGHTS, REJECTED_FLIGHTS, WEATHER
from knockon.sources.airports import AIRPORTS_VERSION
from knockon.sources.anomalies import anomalies
from knockon.sources.flight_cleaning import Rejection, clean_flights
from knockon.sources.manifests import rollback_on_failure
from knockon.sources.staged_files import staged_flights, staged_reports
from knockon.sources.weather_cleaning import clean_weather
from knockon.storage.database import (
    connect,
    create_view,
    fetch_rows,
    scan,
    span_of_month,
    with_declared_columns,
)
from knockon.storage.files import digest
from knockon.storage.home import Home
from knockon.storage.partitions import Partition
from knockon.storage.validation import CheckError, validate

LEAST_SHARE_KEPT = 0.9  # of a stored month's rows, when it is rebuilt
MOST_SHARE_UNUSABLE = 0.25
MOST_REASONS = 4


def build_flights(home: Home, month: str, replace: bool) -> bool:
    """Returns whether the month was rebuilt."""
    flights, rejected = Partition(home, FLIGHTS, month), Partition(home, REJECTED_FLIGHTS, month)
    with flights.lock(), rollback_on_failure(home, "flights", month) as manifest:
        files = manifest.files
        input_hash = digest(manifest.content_hash, AIRPORTS_VERSION)
        if not files or (flights.is_up_to_date(input_hash) and rejected.is_up_to_date(input_hash)):
            return False
        with connect(home) as db:
            rows = [staged_flights(home, file, month) for file in files]
            clean = clean_flights(db, rows, (first_day(month), last_day(month)))
            _refuse_mostly_unusable(clean.rejections, sum(map(len, rows)), month, [file.name for file in files])
            if reasons := [f"{each.rows:,} for: {each.reason}" for each in clean.rejections[:MOST_REASONS]]:
                log(f"rejected_flights {month}: {' | '.join(reasons)}")
            kept = clean.kept.append_column("is_anomaly", pa.array(anomalies(clean.kept)))
            flights.write(db, kept, input_hash, lambda: _check(db, flights, replace))
            rejected.write_tables(db, [_as_read(clean.rejected, month)], input_hash)
    return True


def build_weather(home: Home, month: str, replace: bool) -> bool:
    """Returns whether the month was rebuilt."""
    weather = Partition(home, WEATHER, month)
    with weather.lock(), rollback_on_failure(home, "weather", month) as manifest:
        input_hash = digest(manifest.content_hash, AIRPORTS_VERSION)
        if weather.is_up_to_date(input_hash) or not (manifest.stations or weather.path.exists()):
            return False
        with connect(home, **span_of_month(month)) as db:
            select = with_declared_columns(WEATHER)
            if manifest.stations:
                reports = [staged_reports(home, file) for file in manifest.files]
                select = clean_weather(db, reports, manifest.stations, month, (first_day(month), last_day(month)))
            weather.write(db, db.sql(select).to_arrow_table(), input_hash, lambda: _check(db, weather, replace))
    return True


def _as_read(rejected: pa.Table, month: str) -> pa.Table:
    """The rejected rows as text, in which an empty field is null."""
    columns = {name: rejected[name].cast(pa.string()) for name in rejected.schema.names}
    columns = {name: pc.if_else(pc.equal(column, ""), None, column) for name, column in columns.items()}
    return pa.table(columns | {"month": pa.repeat(month, rejected.num_rows)})


def _refuse_mostly_unusable(rejections: list[Rejection], total: int, month: str, file_names: list[str]) -> None:
    """A few bad rows are the source's own errors. Very many mean that the file is not what it seems."""
    unusable = [rejection for rejection in rejections if rejection.is_unusable]
    count = sum(rejection.rows for rejection in unusable)
    if count == total or count >= max(100, MOST_SHARE_UNUSABLE * total):
        raise CheckError(
            f"flights {month} failed its checks: {count:,} of {total:,} rows in {', '.join(file_names)} are unusable, "
            f"mostly for: {unusable[0].reason} (such as {'; '.join(unusable[0].examples)})"
        )


def _check(db: DuckDBPyConnection, partition: Partition, replace: bool) -> None:
    if partition.path.exists() and not replace:
        create_view(db, "stored_month", scan([partition.path]))
        [(new_rows, stored_rows)] = fetch_rows(db, "checks/row_counts")
        if new_rows < LEAST_SHARE_KEPT * stored_rows:
            raise CheckError(
                f"{partition.table.name} {partition.month} would shrink from {stored_rows:,} rows to {new_rows:,}: "
                "give the whole month, or add --replace if you mean it"
            )
    validate(db, partition)
