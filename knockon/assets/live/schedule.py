"""Fill `flights` with what was known at a moment: the user's file, and the warehouse's history around it."""

from datetime import date, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.assets.cleaning import load_source_rows
from knockon.assets.months import month_of, shift
from knockon.assets.schema import FLIGHTS, KEY
from knockon.assets.sources.delimited import find_sheets, read_rows
from knockon.assets.sources.folder import WORKBOOKS
from knockon.assets.sources.layouts import BTS, SCHEDULE
from knockon.assets.sources.parsing import parse_flights
from knockon.assets.storage.engine import query, run_steps, set_variables
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Slice
from knockon.errors import UserError

MOST_DAYS_AHEAD = 45
LONGEST_WAIT_DAYS = 2  # an older flight with no departure is a gap in the file, not a flight on its gate
LONGEST_GAP_MONTHS = 12
USUAL_TAXI_MIN = 15
FLIGHT = ", ".join(KEY)
COLUMNS = (
    f"{FLIGHT}, tail, distance_km, sched_dep_local, sched_dep_utc, sched_arr_utc, dep_utc, arr_utc, taxi_out_min, "
    "is_cancelled, is_diverted"
)


def first_day_for(as_of: datetime) -> date:
    return as_of.date() - timedelta(days=LONGEST_WAIT_DAYS)


def load_file(home: Home, db: DuckDBPyConnection, path: Path, as_of: datetime) -> list[str]:
    """Fill `file_flights`, by the pipeline's own cleaning, and return notes for the user."""
    if not path.is_file():
        raise UserError(f"{path} is not a file")
    sheets = [sheet for sheet in find_sheets(path) if sheet.layout is BTS]
    if not sheets:
        why = "save it as CSV" if path.suffix.lower() in WORKBOOKS else "see docs/forecasting.md for the columns"
        raise UserError(f"{path.name} holds no table of flights: {why}")
    for sheet in sheets:
        SCHEDULE.require(sheet.header, path.name)
    rows = parse_flights(home, db, sheets[0], pa.concat_tables(map(read_rows, sheets)))
    first_day, notes = first_day_for(as_of), []
    load_source_rows(db, rows.filter(pc.field("day").is_null() | (pc.field("day") >= first_day - timedelta(days=25))))
    [(earliest, last)] = db.execute("select min(day), max(day) from source_rows").fetchall()
    if last is None or last < first_day:
        raise UserError(f"{path.name} has no flight left to depart at {as_of:%Y-%m-%d %H:%M} UTC")
    if (last - as_of.date()).days > MOST_DAYS_AHEAD:
        raise UserError(f"{path.name} runs to {last}, over the limit of {MOST_DAYS_AHEAD} days after --as-of")
    set_variables(db, span_start=earliest, span_end=last + timedelta(days=1))
    run_steps(db, "live/new_airports")
    db.execute("insert into airports by name from new_airports")
    if new := [code for (code,) in db.execute("select code from new_airports").fetchall()]:
        notes.append(f"no list has the airport(s) {', '.join(new[:10])}, so their clocks are inferred from the file")
    run_steps(db, "staging/utc_offsets", "staging/scheduled_flights")
    db.execute(f"create or replace table scheduled_flights as {query('live/known_flights')}")
    run_steps(db, "staging/judged_flights")
    db.execute(
        "create view lonely_cells as select delay_cell, en_route_cell, schedule_cell from judged_flights limit 0"
    )
    db.execute(f"create table file_flights as select {COLUMNS} from ({query('staging/flights')})")
    for reason, count, example in db.execute(
        "select reason, count(*), min(concat_ws(' ', s.flight_date, s.carrier, s.flight_number, s.origin, s.dest)) "
        "from judged_flights join source_rows as s using (row_id) where reason is not null group by all order by all"
    ).fetchall():
        notes.append(f"{count:,} row(s) were left out for: {reason} (such as {example})")
    set_variables(db, span_start=first_day)
    return notes + _drop_unreported(db)


def _drop_unreported(db: DuckDBPyConnection) -> list[str]:
    """A bare schedule would otherwise look like a network in which nothing has left all day."""
    waiting = "dep_utc is null and not is_cancelled and minute_of(sched_dep_utc) <= as_of()"
    [(overdue, departed)] = db.execute(
        f"select count(*) filter ({waiting}), count(dep_utc) from file_flights"
    ).fetchall()
    is_bare = overdue > 5 and not departed
    stale = "true" if is_bare else f"minute_of(sched_dep_utc) < as_of() - {LONGEST_WAIT_DAYS - 1} * 1440 - 720"
    [(dropped,)] = db.execute(f"delete from file_flights where {waiting} and {stale}").fetchall()
    why = "the file has no actual times" if is_bare else "they are over 36 hours overdue"
    return [f"{dropped:,} flight(s) that were due earlier are taken to have left, since {why}"] * (dropped > 0)


def add_history(home: Home, db: DuckDBPyConnection, as_of: datetime) -> list[str]:
    """Fill `flights` from `file_flights` and the stored flights. Where both have a flight, the file's row stands."""
    [(first_day, end_day)] = db.execute("select span_start(), span_end()").fetchall()
    recent = Slice.of(home, FLIGHTS, month_of(first_day - timedelta(days=25)), month_of(end_day))
    db.execute(f"create view stored_flights as {recent.select}")
    db.execute(
        f"create table flights as from file_flights union all by name "
        f"select * from ({query('live/known_history')}) anti join file_flights using ({FLIGHT}) order by {FLIGHT}"
    )
    notes = []
    [(days,)] = db.execute(
        "select count(distinct flight_date) from flights where flight_date < span_start() - 1"
    ).fetchall()
    older = Slice.of(
        home, FLIGHTS, shift(month_of(as_of), -LONGEST_GAP_MONTHS), month_of(first_day - timedelta(days=26))
    )
    if not days and older.partitions:
        last_weeks = Slice.trailing(home, FLIGHTS, older.months[-1], 1).select
        db.execute(f"create or replace view stored_flights as {last_weeks} where flight_date < span_start() - 6")
        db.execute(f"insert into flights by name {query('live/older_history')}")
        [(last,)] = db.execute("select max(flight_date) from stored_flights").fetchall()
        notes.append(f"the warehouse's flights end on {last}, so what is usual is taken from the weeks up to then")
    elif not days:
        notes.append("neither the file nor the warehouse has the weeks before, so flights' records are unknown")
    [(is_taxi_missing,)] = db.execute(
        "select (select count(dep_utc) > 0 and count(taxi_out_min) = 0 from file_flights) "
        "and (select count(taxi_out_min) > 0 from flights)"
    ).fetchall()
    if is_taxi_missing:  # or every aircraft in the air would seem to be still taxiing
        db.execute(f"update flights set taxi_out_min = {USUAL_TAXI_MIN} where taxi_out_min is null and arr_utc is null")
    return notes
