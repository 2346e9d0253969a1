"""Store a month of `flights`, `rejected_flights` or `weather` from its staged files."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from duckdb import DuckDBPyConnection

from knockon.schema import FLIGHTS, REJECTED_FLIGHTS, WEATHER
from knockon.schema.flights import SOURCE_FIELDS
from knockon.sources.airports import AIRPORTS_VERSION, airports_table
from knockon.sources.anomalies import noise_cells
from knockon.sources.cleaning import Rejection, clean_flights, clean_weather
from knockon.sources.manifests import rollback_on_failure
from knockon.storage.database import (
    connect,
    create_view,
    fetch_rows,
    fetch_table,
    query,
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


def build_flights(home: Home, month: str, replace: bool) -> bool:
    """Returns whether the month was rebuilt."""
    flights, rejected = Partition(home, FLIGHTS, month), Partition(home, REJECTED_FLIGHTS, month)
    with flights.lock(), rollback_on_failure(home, "flights", month) as manifest:
        files = manifest.files
        input_hash = digest(manifest.content_hash, AIRPORTS_VERSION)
        if not files or (flights.is_up_to_date(input_hash) and rejected.is_up_to_date(input_hash)):
            return False
        with connect(home, **span_of_month(month)) as db:
            db.register("airports", airports_table())
            rows = pa.concat_tables(_read_month(file.path(home), month) for file in files)
            _refuse_mostly_unusable(clean_flights(db, rows), rows.num_rows, month, [file.name for file in files])
            db.register("noise_cells", noise_cells(fetch_table(db, "staging/grid_cells")))
            flights.write(db, query("staging/flights"), input_hash, lambda: _check(db, flights, replace))
            rejected.write(db, query("staging/rejected_flights"), input_hash)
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
                paths = [file.path(home) for file in manifest.files]
                create_view(db, "source_reports", scan(paths, "file_index as file_rank"))
                select = clean_weather(db, manifest.stations, month)
            weather.write(db, select, input_hash, lambda: _check(db, weather, replace))
    return True


def _read_month(path: Path, month: str) -> pa.Table:
    text_columns = [*SOURCE_FIELDS, "damaged_line", "source_file"]
    with path.open("rb") as file:
        return pyarrow.parquet.read_table(file, read_dictionary=text_columns, filters=pc.field("month") == month)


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
