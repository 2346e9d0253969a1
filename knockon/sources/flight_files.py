"""What all the formats of flights share: each row's day, whether its outcome is known yet, and what the file lacks.

The fields stay dictionary-encoded. Cleaning types each distinct value once, and spells out only the rejected rows.
"""

import re
from datetime import date

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from knockon.errors import UserError
from knockon.months import month_of
from knockon.sources.clocks import DAY_MIN, read_clock
from knockon.sources.dates import date_part, read_days
from knockon.sources.distinct_values import DistinctValues, unreadable_notes
from knockon.sources.file_format import NO_OUTCOMES, OWN, ParsedFile, Parser, TextRows
from knockon.sources.flight_fields import CAUSE_DELAYS, PARSERS
from knockon.sources.text_columns import repeated_text, single_chunk, with_texts_changed
from knockon.sources.values import flag, whole_number

REQUIRED = {
    "the date (FL_DATE or FlightDate)": (("flight_date",), ("year", "month_number", "day_of_month")),
    "the operating carrier (OP_UNIQUE_CARRIER, Reporting_Airline or carrier)": (("carrier",),),
    "the flight number (OP_CARRIER_FL_NUM, Flight_Number_Reporting_Airline or flight_number)": (("flight_number",),),
    "the origin's code (ORIGIN)": (("origin",),),
    "the destination's code (DEST)": (("dest",),),
    "the scheduled departure (CRS_DEP_TIME)": (("sched_dep_time",),),
    "the scheduled arrival (CRS_ARR_TIME or CRS_ELAPSED_TIME)": (("sched_arr_time",), ("sched_elapsed",)),
}
DEPARTURE_FIELDS = ("dep_delay", "dep_time")
# What is lost without any of some fields, and whether a column that is blank throughout counts as absent.
LOSSES = (
    (
        ("arr_delay", "arr_time"),
        True,
        "no arrivals (ARR_DELAY), so no arrival delays, and no delay passed on by aircraft",
    ),
    (("tail",), True, "no tails (TAIL_NUM), so no rotations, and forecasts are much worse"),
    (("cancelled",), True, "no cancellations (CANCELLED), so a flight that never left counts as cancelled"),
    (("diverted",), True, "no diversions (DIVERTED), so is_diverted is null where the arrival does not tell"),
    (CAUSE_DELAYS, False, "no delay causes (CARRIER_DELAY and the like), so the minutes by cause are null"),
)
MOST_LAST_CANCELLATIONS = 5  # if more flights follow a file's last departure, it was written before their day ended


def parse_flights(text: TextRows, is_snapshot: bool = False) -> ParsedFile:
    """Every row that is not empty. `is_snapshot` says that the file shows one moment of its last day."""
    rows = _without_fixed_decimals(text.rows)
    if "dep_delay_clipped" in text.headers and not text.headers.keys() & DEPARTURE_FIELDS:
        raise UserError(
            f"{text.file.name} lacks a column for the signed delay "
            "(DEP_DELAY or DEP_TIME; DEP_DELAY_NEW is clipped at zero)"
        )
    is_filled = _any_value(rows, "origin", "dest", "flight_date", "carrier", "damaged_line")
    rows = rows if is_filled.all() else rows.filter(is_filled)
    if not rows.num_rows:
        return ParsedFile(rows, {})

    days = _read_days(text, rows)
    has_left = _any_value(rows, *DEPARTURE_FIELDS)
    is_record = has_left.any() or DistinctValues.of(rows, "cancelled").where(flag).all()
    is_pending = _pending_rows(rows, days, has_left, is_snapshot)
    notes = [loss for fields, needs_values, loss in LOSSES if _lacks(rows, fields, needs_values)]
    notes += unreadable_notes(rows, text.headers, PARSERS)
    if is_pending.any():
        notes.append(f"it ends during its last day: {is_pending.sum():,} flights have no outcome yet, and are left out")

    months = _months_of(days)
    rows = rows.append_column("source_file", repeated_text(text.file.path.name, rows.num_rows))
    rows = rows.append_column("day", days.array(pa.date32())).append_column("month", months.text())
    rows = rows.append_column("is_pending", pa.array(is_pending))
    counts = np.bincount(months.codes)
    rows = rows if len(counts) == 1 else rows.take(np.argsort(months.codes, kind="stable"))
    by_month = {months.values[code]: int(count) for code, count in enumerate(counts) if count}
    return ParsedFile(rows, by_month, notes=notes, why_not_a_record="" if is_record else NO_OUTCOMES)


def months_in(text: TextRows) -> set[str]:
    return {month_of(day) for day in _read_days(text, text.rows).values if day}


def _any_value(rows: pa.Table, *fields: str) -> NDArray[np.bool_]:
    found = np.zeros(rows.num_rows, bool)
    for field in fields:
        if not found.all():
            found |= DistinctValues.of(rows, field).where()
    return found


def _lacks(rows: pa.Table, fields: tuple[str, ...], needs_values: bool) -> bool:
    return not (_any_value(rows, *fields).any() if needs_values else set(fields) & set(rows.schema.names))


def _without_fixed_decimals(rows: pa.Table) -> pa.Table:
    """Alone, 5.000 reads as five thousand. In a column where every number ends in .000, those are decimals."""
    for field in (name for name in rows.schema.names if not name.startswith(OWN)):
        texts = map(str.strip, single_chunk(rows[field]).dictionary.to_pylist())
        numbers = (text for text in texts if text[-1:].isdigit())
        if next(numbers, "").endswith((".000", ",000")) and all(text.endswith((".000", ",000")) for text in numbers):
            rows = with_texts_changed(rows, field, lambda text: re.sub(r"[.,]000\s*$", "", text))
    return rows


def _read_days(text: TextRows, rows: pa.Table) -> DistinctValues:
    dates = DistinctValues.of(rows, "flight_date")
    is_web_form = any(value.endswith(" 12:00:00 AM") for value in dates.values if value)  # which is always month first
    month_numbers = DistinctValues.of(rows, "month_number")
    if not dates.where().all():
        year, day = DistinctValues.of(rows, "year"), DistinctValues.of(rows, "day_of_month")
        dates = DistinctValues.zipped(dates, year, month_numbers, day).map(lambda parts: parts[0] or _joined(parts[1:]))
    dates = dates.map(date_part)
    pairs = DistinctValues.zipped(dates, month_numbers.map(whole_number)).values
    months = {date_text: month for date_text, month in pairs if date_text}
    days = read_days(months, text.file.name, "month-first" if is_web_form else text.date_order, months)
    if not days:
        raise UserError(f"{text.file.name} has no date that can be read; its first is {min(months, default='')!r}")
    return dates.map(days.get)


def _joined(year_month_day: tuple[str | None, ...]) -> str | None:
    parts = [part and str(whole_number(part) or part) for part in year_month_day]
    return "-".join(filter(None, parts)) if all(parts) else None


def _months_of(days: DistinctValues) -> DistinctValues:
    """A row with no readable date goes with the file's main month."""
    months = days.map(month_of).sorted()
    main_month = months.values[np.bincount(months.codes, minlength=len(months.values))[:-1].argmax()]
    return DistinctValues([month or main_month for month in months.values], months.codes).sorted()


def _pending_rows(
    rows: pa.Table, days: DistinctValues, has_left: NDArray[np.bool_], is_snapshot: bool
) -> NDArray[np.bool_]:
    """The flights that had neither left nor been cancelled when the file was written."""
    is_silent = ~has_left & ~_any_value(rows, "cancelled")
    if not (is_silent.any() and has_left.any()):
        return is_silent
    day = days.map(date.toordinal).floats()
    clock = DistinctValues.of(rows, "sched_dep_time").map(read_clock).map(lambda clock: clock.minute).floats()
    due = np.nan_to_num(day * DAY_MIN + clock)
    last_left = due[has_left].max()
    is_unfinished = is_snapshot or (is_silent & (due > last_left)).sum() > MOST_LAST_CANCELLATIONS
    return np.asarray(is_silent & is_unfinished & (day >= last_left // DAY_MIN))


FLIGHT_PARSER = Parser(
    kind="flights",
    parse=parse_flights,
    months_in=months_in,
    required=REQUIRED,
    telling_fields=("sched_dep_time", "sched_arr_time", *DEPARTURE_FIELDS, "dep_delay_clipped"),
    outcome_fields=(*DEPARTURE_FIELDS, "dep_delay_clipped"),
    partner_fields={"arr_delay": "dep_delay", "dep_delay": "arr_delay"},
)
