"""Make `flights` as it stood at the moment of a live forecast: the user's file, and the stored history around it."""

from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.errors import UserError
from knockon.months import month_of, shift
from knockon.rules import HISTORY_READ_DAYS
from knockon.schema import FLIGHTS
from knockon.sources.containers import PassedOver
from knockon.sources.flight_cleaning import clean_flights
from knockon.sources.summary import reasons_text
from knockon.sources.tables import tables_in
from knockon.storage.database import (
    create_tables,
    create_view,
    create_views,
    fetch_rows,
    query,
    set_variables,
    span_of_days,
)
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet

MOST_DAYS_AHEAD = 45
LONGEST_WAIT_HOURS = 36  # a flight that is overdue for longer is a gap in the file, and is not really on its gate
DAYS_BEFORE = 2  # how long before the forecast's moment the date of a waiting flight can be
LONGEST_GAP_MONTHS = 12
USUAL_TAXI_MIN = 15


def load_from_file(home: Home, db: DuckDBPyConnection, path: Path, as_of: datetime) -> list[str]:
    """Make `given_flights` and `flights`, and return notes for the user."""
    first_day, (files, notes) = first_day_of(as_of), _read_file(home, path)
    files = [rows.filter(pc.field("day").is_null() | (pc.field("day") >= _history_start(first_day))) for rows in files]
    days = pa.chunked_array([chunk for rows in files for chunk in rows["day"].chunks], pa.date32())
    earliest, last_day = pc.min(days).as_py(), pc.max(days).as_py()
    if last_day is None or last_day < first_day:
        raise UserError(f"{path.name} has no flight left to depart at {as_of:%Y-%m-%d %H:%M} UTC")
    if (last_day - as_of.date()).days > MOST_DAYS_AHEAD:
        raise UserError(f"{path.name} runs to {last_day}, over the limit of {MOST_DAYS_AHEAD} days after --as-of")

    set_variables(db, longest_wait_hours=LONGEST_WAIT_HOURS)
    clean = clean_flights(db, files, (earliest, last_day), is_live=True)
    db.register("cleaned_flights", clean.kept.append_column("row_id", pa.array(np.arange(clean.kept.num_rows))))
    if unlisted := [code for code, _ in db.table("unlisted_airports").fetchall()]:
        codes = ", ".join(unlisted[:10])
        notes.append(f"no list has the airport(s) {codes}, so their clocks are inferred from the file")
    notes += [
        f"{each.rows:,} row(s) were left out for: {each.reason} (such as {each.examples[0]})"
        for each in clean.rejections
    ]
    create_tables(db, "live/unreported_flights", "live/file_flights")
    if unreported := db.table("unreported_flights").project("has_no_actual_times").fetchall():
        why = (
            "the file has no actual times" if unreported[0][0] else f"they are over {LONGEST_WAIT_HOURS} hours overdue"
        )
        notes.append(f"{len(unreported):,} flight(s) that were due earlier are taken to have left, since {why}")

    create_view(db, "given_flights", "from file_flights")
    _bind_history(home, db, first_day, last_day)
    return notes + _combine(home, db, as_of)


def load_from_warehouse(home: Home, db: DuckDBPyConnection, as_of: datetime, last_day: date) -> list[str]:
    """The same, with the stored flights up to a day in place of a file."""
    _bind_history(home, db, first_day_of(as_of), last_day)
    create_view(db, "given_flights", query("live/stored_span"))
    return _combine(home, db, as_of)


def first_day_of(as_of: datetime) -> date:
    return as_of.date() - timedelta(days=DAYS_BEFORE)


def _history_start(first_day: date) -> date:
    return first_day - timedelta(days=HISTORY_READ_DAYS)


def _read_file(home: Home, path: Path) -> tuple[list[pa.Table], list[str]]:
    """The rows of each table of flights in the file, and notes on their columns."""
    if not path.is_file():
        raise UserError(f"{path} is not a file")
    files, notes, passed_over = [], [], []
    for found in tables_in(path):
        if isinstance(found, PassedOver):
            if found.is_unreadable:
                raise UserError(f"{found.file.name}: {found.reason}")
            passed_over.append(found)
        elif found.layout.format.kind == "flights":
            files.append(found.parse(home.settings.date_order).rows)
            notes += [found.layout.unrecognised_note] if found.layout.unrecognised else []
    if not files:
        reasons = f" ({reasons_text(passed_over, path)})" if passed_over else ""
        raise UserError(f"{path.name} holds no table of flights{reasons}: see docs/forecast/today.md for the columns")
    return [rows for rows in files if rows.num_rows], notes


def _bind_history(home: Home, db: DuckDBPyConnection, first_day: date, last_day: date) -> None:
    """Set the span to the forecast's days, and make `known_history` from the stored flights."""
    span = span_of_days(first_day, last_day)
    set_variables(db, **span)
    stored = PartitionSet.of(home, FLIGHTS, month_of(_history_start(first_day)), month_of(span["span_end"]))
    stored.bind(db, "stored_flights")
    create_views(db, "live/known_history")


def _combine(home: Home, db: DuckDBPyConnection, as_of: datetime) -> list[str]:
    """Make `flights`. If the weeks before the forecast are missing, the last stored weeks take their place."""
    create_tables(db, "live/recent_flights")
    [(history_days,)] = fetch_rows(db, "live/history_days")
    (PartitionSet(FLIGHTS, ()) if history_days else _last_stored_weeks(home, as_of)).bind(db, "older_flights")
    create_tables(db, "live/shifted_history")
    set_variables(db, usual_taxi_min=USUAL_TAXI_MIN)
    create_tables(db, "live/flights")
    [(last_stored,)] = db.table("shifted_history").aggregate("max(stored_date)").fetchall()
    if last_stored:
        return [f"the warehouse's flights end on {last_stored}, so what is usual is taken from the weeks up to then"]
    if not history_days:
        return ["neither the file nor the warehouse has the weeks before, so flights' records are unknown"]
    return []


def _last_stored_weeks(home: Home, as_of: datetime) -> PartitionSet:
    before_history = month_of(_history_start(first_day_of(as_of)) - timedelta(days=1))
    older = PartitionSet.of(home, FLIGHTS, shift(month_of(as_of), -LONGEST_GAP_MONTHS), before_history)
    return PartitionSet.ending(home, FLIGHTS, older.months[-1], 1) if older.partitions else older
