"""From staged rows to clean flights and weather. Stored months and live forecasts both go through these steps."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.schema import WEATHER
from knockon.schema.flights import SOURCE_FIELDS
from knockon.sources.airports import standard_offset_min
from knockon.sources.distinct_values import parse_distinct_values
from knockon.storage.database import create_tables, create_view, create_views, fetch_rows, query, typed_rows


@dataclass(frozen=True)
class Rejection:
    reason: str
    rows: int
    is_unusable: bool  # false for rows that only repeat another's key
    examples: list[str]


def clean_flights(db: DuckDBPyConnection, rows: pa.Table, is_live: bool = False) -> list[Rejection]:
    """Make the view `cleaned_flights` from staged rows, and return why rows were left out, the commonest reason first.

    The connection needs `airports`, and a span that covers the rows. A live forecast differs in two ways: it may use
    airports that no list has, and whatever happened after its `as_of` is removed before the rows are validated.
    """
    row_ids = pa.array(np.arange(rows.num_rows, dtype=np.int32))
    parsed = parse_distinct_values(db, rows.select([*SOURCE_FIELDS, "damaged_line"]), "staging/flight_values")
    db.register("source_rows", rows.append_column("row_id", row_ids))
    db.register("parsed_rows", pa.table({"row_id": row_ids, "flight_date": rows["day"]} | parsed))
    create_views(db, "staging/typed_flights")
    if is_live:
        create_tables(db, "staging/unlisted_airports")
        db.execute("insert into airports by name from unlisted_airports")
    create_views(db, "staging/utc_offsets", "staging/scheduled_flights")
    create_view(db, "flights_to_validate", query("staging/known_flights") if is_live else "from scheduled_flights")
    create_tables(db, "staging/validated_flights")
    create_views(db, "staging/cleaned_flights")
    return [Rejection(*row) for row in fetch_rows(db, "staging/rejection_reasons")]


def clean_weather(db: DuckDBPyConnection, stations: dict[str, str], month: str) -> str:
    """A query for the clean reports in `source_reports`, given each airport's station."""
    rows = [
        {"airport": airport, "station": station, "utc_offset": standard_offset_min(airport, month)}
        for airport, station in stations.items()
    ]
    db.register("airport_stations", pa.Table.from_pylist(rows))
    return typed_rows(WEATHER, query("staging/weather"))
