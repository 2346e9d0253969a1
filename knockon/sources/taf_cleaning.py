"""From staged groups to the rows of `weather_forecasts`. Stored months and live forecasts both go through this."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.rules import CUTOFF_READ_DAYS
from knockon.schema import WEATHER_FORECASTS
from knockon.sources.taf_groups import GROUPS
from knockon.storage.database import query, typed_rows


def issue_span(first_day: date, last_day: date) -> tuple[datetime, datetime]:
    """When the TAFs were issued that can be in force at the cutoffs of these days' flights."""
    start, end = first_day - timedelta(days=CUTOFF_READ_DAYS + 1), last_day + timedelta(days=2)
    return datetime.combine(start, time()), datetime.combine(end, time())


def clean_tafs(db: DuckDBPyConnection, files: Sequence[pa.Table], days: tuple[date, date]) -> str:
    """A query for the clean groups around some days. Where two files have the same TAF, the earlier file's is used."""
    start, end = issue_span(*days)
    is_wanted = (pc.field("issued_utc") >= start) & (pc.field("issued_utc") < end)
    pieces = [rows.filter(is_wanted) for rows in (*files, GROUPS.empty_table())]
    ranked = [rows.append_column("file_rank", pa.repeat(rank, len(rows))) for rank, rows in enumerate(pieces)]
    db.register("taf_groups", pa.concat_tables(ranked))
    return typed_rows(WEATHER_FORECASTS, query("staging/weather_forecasts"))
