"""What the user's file can be believed about, and what is assumed for the rest."""

from datetime import UTC, datetime
from itertools import groupby

from duckdb import DuckDBPyConnection

from knockon.live.notes import listed
from knockon.storage.database import create_tables, create_view, create_views, set_variables

LONGEST_WAIT_HOURS = 36  # a flight that is overdue for longer is a gap in the file, and is not really on its gate
FERRY_MIN = 90  # the least in which an aircraft can turn, fly to another airport, and turn again
# By part of live/silences.sql.
WORDING = {
    "carrier": "nothing has been heard of carrier(s) {}. Their flights are forecast as of then, and not as overdue",
    "airport": (
        "no departure has been heard of from {}. That is taken for a gap in the feed, so their flights are forecast as "
        "of then; if departures have really stopped, give estimates, or --hold"
    ),
    "arrivals": "no arrival has been heard of for {}, so their flights are taken to arrive after their usual time",
}


def make_given_flights(db: DuckDBPyConnection, as_of: datetime) -> list[str]:
    """From `cleaned_flights` and `known_history`. Returns what was assumed."""
    set_variables(db, longest_wait_hours=LONGEST_WAIT_HOURS, ferry_min=FERRY_MIN)
    create_tables(db, "live/feed_kind", "live/feed_flights", "live/silences")
    set_variables(db, has_silences=len(db.table("silences")) > 0)  # if not, the warehouse's block times are not read
    create_views(db, "live/presumed_flights")
    create_tables(db, "live/file_flights")
    create_view(db, "given_flights", "from file_flights")
    notes = [_kind_note(db), *_silence_notes(db, as_of)]
    if lost := len(db.table("feed_flights").filter("is_lost")):
        notes.append(
            f"{lost:,} flight(s) are taken to have left, since they are over {LONGEST_WAIT_HOURS} hours overdue"
        )
    impossible = db.table("file_flights").filter("warning is not null").order("sched_dep_utc, carrier, flight_number")
    if names := [name for (name,) in impossible.project("carrier || flight_number").fetchall()]:
        notes.append(
            f"{len(names):,} flight(s) have an impossible rotation, since their aircraft cannot be there in time, and "
            f"are forecast as if their tails were unknown: {listed(names)}"
        )
    return notes


def _kind_note(db: DuckDBPyConnection) -> str:
    [(later_times, is_record)] = db.table("feed_kind").fetchall()
    if is_record:
        return (
            f"the file is taken for a record, since {later_times:,} flight(s) have actual times after that moment. "
            "Those are ignored, as are its estimates, and a cancellation counts from an hour after the flight was due"
        )
    strays = f", but for {later_times:,} flight(s) with a later actual time, which is ignored" if later_times else ""
    return f"the file is taken for today's state, so all that it says counts as known{strays}"


def _silence_notes(db: DuckDBPyConnection, as_of: datetime) -> list[str]:
    notes = []
    for part, silences in groupby(db.table("silences").fetchall(), lambda silence: silence[0]):
        found = [(name, last_news and _time(last_news)) for _, name, last_news, _ in silences]
        if part != "file":
            names = [f"{name} since {last:%H:%M} UTC" if last else name for name, last in found]
            notes.append(WORDING[part].format(listed(names)))
        elif last := found[0][1]:
            notes.append(
                f"the feed looks stale: its last news is from {last:%Y-%m-%d %H:%M} UTC, "
                f"{(as_of - last).total_seconds() // 60:.0f} minutes earlier. Flights are forecast as of then, and "
                "those that have fallen due since are shown as unreported, not as overdue"
            )
        else:
            notes.append(
                "the file has no actual times, so flights that were due earlier are taken to have left, and the "
                "others are forecast as of an hour before the first of those"
            )
    return notes


def _time(minutes: int) -> datetime:
    return datetime.fromtimestamp(60 * minutes, UTC).replace(tzinfo=None)
