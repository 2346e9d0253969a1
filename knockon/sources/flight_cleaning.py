"""From staged rows to clean flights. Stored months and live forecasts both go through these steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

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
class Conflict:
    first_file: int
    second_file: int
    flights: int
    example: str


@dataclass(frozen=True)
class CleanFlights:
    kept: pa.Table  # in the order of their keys
    rejected: pa.Table  # the staged rows, each with its `reason`
    rejections: list[Rejection]  # of the newest source, the commonest reason first
    conflicts: list[Conflict]  # within the newest source
    is_newest: NDArray[np.bool_]  # for each kept row, whether the newest source gave it
    used_files: set[int]  # the places of the files that still have a row, kept or rejected


def clean_flights(
    db: DuckDBPyConnection,
    files: Sequence[pa.Table],
    days: tuple[date, date],
    is_live: bool = False,
    source_ranks: Sequence[int] = (),
) -> CleanFlights:
    """`files` has each file's staged rows, whose dates lie within `days`.

    `source_ranks` says for each file how many sources have come after its own. By default they are all of one source.

    A live forecast differs in two ways: it may use airports that no list has, and whatever happened after its `as_of`
    is removed before the rows are validated. Its rows also get `source_row`, and the columns of flight_news.sql.
    """
    values = FlightValues(concatenated([with_file_traits(rows) for rows in files]))
    described, numbers = values.described(), values.numbers()
    known = _with_unlisted_airports(db, described | numbers) if is_live else airports()
    db.register("flight_values", pa.table(numbers | values.places(known, *days)))
    # Most files give only clock times, and are spared the arithmetic on dates and zones.
    unstamped = "from flight_values select *, false as is_on_another_day"
    create_view(db, "clocked_flights", query("staging/stamped_flights") if values.has_stamps else unstamped)
    create_views(db, "staging/typed_flights", "staging/scheduled_flights")
    if is_live:
        create_views(db, "staging/timed_flights")
    create_view(db, "flights_to_validate", query("staging/known_flights") if is_live else "from scheduled_flights")
    # These queries neither join nor sort, so their rows stay beside the columns that bypass them.
    validated = fetch_table(db, "staging/validated_flights")
    columns = described | dict(zip(validated.schema.names, validated.columns, strict=True))
    if is_live:
        news = fetch_table(db, "staging/flight_news")
        columns |= dict(zip(news.schema.names, news.columns, strict=True)) | {"source_row": values.order}
    rows = pa.table(columns)

    file = np.repeat(np.arange(len(files)), [each.num_rows for each in files])[values.order]
    rank = np.array(source_ranks or [0] * len(files))[file]
    has_error = np.asarray(rows["row_error"].is_valid())
    is_current = _is_current(values, rank, has_error) if any(source_ranks) else np.ones(rows.num_rows, bool)
    left_out, conflicts = np.flatnonzero(has_error & is_current), []
    reasons = pa.table({"position": left_out, "reason": rows["row_error"].take(left_out)})
    if len(repeated := values.rows_with_repeated_keys(is_current)):
        is_swap = values.parsed("codeshare_swap").take(repeated).where(bool)
        extra = {"position": repeated, "source_row": values.order[repeated], "is_codeshare_swap": is_swap}
        extra |= {"file": file[repeated], "source_rank": rank[repeated]}
        candidates = rows.take(repeated)
        db.register(
            "rows_sharing_keys", pa.table(dict(zip(rows.schema.names, candidates.columns, strict=True)) | extra)
        )
        reasons = pa.concat_tables([reasons, fetch_table(db, "staging/repeated_keys").cast(reasons.schema)])
        if len(files) > 1 and not is_live:
            conflicts = [Conflict(*row) for row in fetch_rows(db, "staging/conflicting_files")]
    positions = reasons["position"].to_numpy()
    rejected = values.source_rows.take(values.order[positions]).append_column("reason", reasons["reason"])
    is_kept, is_newest = is_current.copy(), rank == 0
    is_kept[positions] = False
    kept = rows if is_kept.all() else rows.filter(is_kept)
    rejections = _summarise(db, rejected.filter(is_newest[positions]), int(is_newest[left_out].sum()))
    used_files = set(np.flatnonzero(np.bincount(file[is_current])).tolist())
    return CleanFlights(kept, rejected, rejections, conflicts, is_newest[is_kept], used_files)


def _is_current(values: FlightValues, rank: NDArray[np.int64], has_error: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A row gives way to a later source's row for the same flight. A sound row never gives way to an unusable one."""
    newest_sound = values.lowest_of_key(np.where(has_error, rank.max(), rank))
    return np.asarray(rank <= np.where(has_error, values.lowest_of_key(rank), newest_sound))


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
