"""From staged rows to clean flights. Stored months and live forecasts both go through these steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.sources.airports import Airport, airports
from knockon.sources.flight_values import FlightValues, with_file_traits
from knockon.sources.text_columns import concatenated
from knockon.storage.database import create_tables, create_view, create_views, fetch_rows, fetch_table, query

EXAMPLE_FIELDS = ("flight_date", "carrier", "flight_number", "origin", "dest", "sched_dep_time")


@dataclass(frozen=True)
class Rejection:
    reason: str
    rows: int
    is_unusable: bool  # false for rows that only repeat another's key, or have no outcome yet
    examples: list[str]


@dataclass(frozen=True)
class CleanFlights:
    kept: pa.Table  # in the order of their keys
    rejected: pa.Table  # the staged rows, each with its `reason`
    rejections: list[Rejection]  # the commonest reason first


def clean_flights(
    db: DuckDBPyConnection, files: Sequence[pa.Table], days: tuple[date, date], is_live: bool = False
) -> CleanFlights:
    """`files` has each file's staged rows, whose dates lie within `days`.

    A live forecast differs in two ways: it may use airports that no list has, and whatever happened after its `as_of`
    is removed before the rows are validated.
    """
    values = FlightValues(concatenated([with_file_traits(rows) for rows in files]))
    described, numbers = values.described(), values.numbers()
    known = _with_unlisted_airports(db, described | numbers) if is_live else airports()
    db.register("flight_values", pa.table(numbers | values.places(known, *days)))
    # Most files give only clock times, and are spared the arithmetic on dates and zones.
    unstamped = "from flight_values select *, false as is_on_another_day"
    create_view(db, "clocked_flights", query("staging/stamped_flights") if values.has_stamps else unstamped)
    create_views(db, "staging/typed_flights", "staging/scheduled_flights")
    create_view(db, "flights_to_validate", query("staging/known_flights") if is_live else "from scheduled_flights")
    # These queries neither join nor sort, so their rows stay beside the columns that bypass them.
    validated = fetch_table(db, "staging/validated_flights")
    rows = pa.table(described | {name: validated[name] for name in validated.schema.names})

    left_out = np.flatnonzero(rows["row_error"].is_valid())
    reasons = pa.table({"position": left_out, "reason": rows["row_error"].take(left_out)})
    if len(repeated := values.rows_with_repeated_keys()):
        is_swap = values.parsed("codeshare_swap").take(repeated).where(bool)
        extra = {"position": repeated, "source_row": values.order[repeated], "is_codeshare_swap": is_swap}
        candidates = rows.take(repeated)
        db.register(
            "rows_sharing_keys", pa.table(dict(zip(rows.schema.names, candidates.columns, strict=True)) | extra)
        )
        reasons = pa.concat_tables([reasons, fetch_table(db, "staging/repeated_keys").cast(reasons.schema)])
    positions = reasons["position"].to_numpy()
    rejected = values.source_rows.take(values.order[positions]).append_column("reason", reasons["reason"])
    is_kept = np.ones(rows.num_rows, bool)
    is_kept[positions] = False
    kept = rows.filter(is_kept) if len(positions) else rows
    return CleanFlights(kept, rejected, _summarise(db, rejected, len(left_out)))


def _with_unlisted_airports(db: DuckDBPyConnection, columns: Mapping[str, pa.Array]) -> dict[str, Airport]:
    """Makes the table `unlisted_airports`, and adds its rows to `airports`."""
    db.register("unplaced_flights", pa.table(columns))
    create_tables(db, "staging/unlisted_airports")
    db.execute("insert into airports by name from unlisted_airports")
    unlisted = db.table("unlisted_airports").fetchall()
    return airports() | {code: Airport(code, "", time_zone, np.nan, np.nan) for code, time_zone in unlisted}


def _summarise(db: DuckDBPyConnection, rejected: pa.Table, rows_with_errors: int) -> list[Rejection]:
    if not rejected.num_rows:
        return []
    blank = pa.nulls(rejected.num_rows, pa.string())
    columns = {name: rejected[name] if name in rejected.schema.names else blank for name in (*EXAMPLE_FIELDS, "reason")}
    db.register("rejected_rows", pa.table(columns | {"has_error": np.arange(rejected.num_rows) < rows_with_errors}))
    return [Rejection(*row) for row in fetch_rows(db, "staging/rejection_reasons")]
