"""Make `flights` as it stood at the moment of a live forecast: the user's file, and the stored history around it."""

from datetime import date, datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.errors import UserError
from knockon.live.feed import make_given_flights
from knockon.live.feed_file import FeedFile
from knockon.live.notes import listed
from knockon.months import month_of, shift
from knockon.rules import HISTORY_READ_DAYS, OFFSET_DAYS
from knockon.schema import FLIGHTS
from knockon.sources.flight_cleaning import clean_flights
from knockon.storage.database import (
    create_tables,
    create_views,
    fetch_rows,
    query,
    set_variables,
    span_of_days,
)
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet

MOST_DAYS_AHEAD = 45
DAYS_BEFORE = 2  # how long before the operating day the date of a waiting flight can be
OPERATING_DAY_START = timedelta(hours=9)  # in UTC, as in end_of_operating_day()
LONGEST_GAP_MONTHS = 12
USUAL_TAXI_MIN = 15


def load_from_file(
    home: Home, db: DuckDBPyConnection, feed: FeedFile, name: str, as_of: datetime
) -> tuple[pa.Table, list[str]]:
    """Make `given_flights` and `flights`. Returns the user's own columns by `source_row`, and notes for the user."""
    first_day = first_day_of(as_of)
    feed = FeedFile(
        feed.rows.filter(pc.field("day").is_null() | (pc.field("day") >= _history_start(first_day))), feed.notes
    )
    earliest, last_day = pc.min(feed.rows["day"]).as_py(), pc.max(feed.rows["day"]).as_py()
    if last_day is None or last_day < first_day:
        raise UserError(f"{name} has no flight left to depart at {as_of:%Y-%m-%d %H:%M} UTC: check --as-of")
    if (last_day - as_of.date()).days > MOST_DAYS_AHEAD:
        raise UserError(f"{name} runs to {last_day}, over the limit of {MOST_DAYS_AHEAD} days after --as-of")

    clean, notes = clean_flights(db, [feed.rows], (earliest, last_day), is_live=True), list(feed.notes)
    db.register("cleaned_flights", clean.kept)
    if unlisted := [code for code, _ in db.table("unlisted_airports").fetchall()]:
        notes.append(f"no list has the airport(s) {listed(unlisted)}, so their clocks are inferred from the file")
    notes += [
        f"{each.rows:,} row(s) were left out for: {each.reason} (such as {each.examples[0]})"
        for each in clean.rejections
    ]
    set_variables(db, **span_of_days(first_day, last_day))
    _bind_history(home, db, first_day)
    return feed.own_columns, make_given_flights(db, as_of) + notes + _combine(home, db)


def load_from_warehouse(
    home: Home, db: DuckDBPyConnection, as_of: datetime, days: tuple[date, date], history_until: str | None = None
) -> list[str]:
    """The same, with some days' stored flights in place of a file. The rest of the warehouse may end with a month."""
    first_day = first_day_of(as_of)
    set_variables(db, first_given_day=days[0], **span_of_days(first_day, days[1]))
    _bind_history(home, db, first_day)
    db.sql(query("live/stored_span")).create("given_flights")
    if history_until:
        _bind_history(home, db, first_day, history_until)
    return _combine(home, db, history_until)


def operating_day(as_of: datetime) -> date:
    return (as_of - OPERATING_DAY_START).date()


def first_day_of(as_of: datetime) -> date:
    return operating_day(as_of) - timedelta(days=DAYS_BEFORE)


def _history_start(first_day: date) -> date:
    return first_day - timedelta(days=OFFSET_DAYS + HISTORY_READ_DAYS)


def _bind_history(home: Home, db: DuckDBPyConnection, first_day: date, last_month: str | None = None) -> None:
    """Make `known_history` from the stored months that the span and its history can reach."""
    last_month = last_month or month_of(first_day + timedelta(days=DAYS_BEFORE + MOST_DAYS_AHEAD + 2))
    PartitionSet.of(home, FLIGHTS, month_of(_history_start(first_day)), last_month).bind(db, "stored_flights")
    create_views(db, "live/known_history")


def _combine(home: Home, db: DuckDBPyConnection, history_until: str | None = None) -> list[str]:
    """Make `flights`. If the weeks before the forecast are missing, the last stored weeks take their place."""
    [(first_day, has_earlier_days)] = fetch_rows(db, "live/first_recent_day")
    set_variables(db, span_start=first_day)  # the logit offset needs the features of those days too
    create_views(db, "live/recent_flights")
    [(history_days,)] = fetch_rows(db, "live/history_days")
    older = PartitionSet(FLIGHTS, ()) if history_days else _last_stored_weeks(home, first_day, history_until)
    older.bind(db, "older_flights")
    create_tables(db, "live/shifted_history")
    set_variables(db, usual_taxi_min=USUAL_TAXI_MIN)
    create_tables(db, "live/flights")
    [(last_stored,)] = db.table("shifted_history").aggregate("max(stored_date)").fetchall()
    if last_stored:
        return [f"the warehouse's flights end on {last_stored}, so what is usual is taken from the weeks up to then"]
    if not history_days and not has_earlier_days:
        return ["neither the file nor the warehouse has the weeks before, so flights' records are unknown"]
    return []


def _last_stored_weeks(home: Home, first_day: date, until: str | None) -> PartitionSet:
    before_history = month_of(first_day - timedelta(days=HISTORY_READ_DAYS + 1))
    first, last = shift(month_of(first_day), -LONGEST_GAP_MONTHS), min(before_history, until or before_history)
    older = PartitionSet.of(home, FLIGHTS, first, last)
    return PartitionSet.ending(home, FLIGHTS, older.months[-1], 1) if older.partitions else older
