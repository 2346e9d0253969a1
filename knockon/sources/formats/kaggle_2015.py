"""Kaggle's "2015 Flight Delays and Cancellations". Its October has DOT's airport numbers in place of codes."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from knockon.sources.file_format import FileFormat, ParsedFile, TextRows
from knockon.sources.flight_files import FLIGHT_PARSER, parse_flights
from knockon.sources.text_columns import with_texts_changed

SAME_FLIGHT = ("carrier", "flight_number", "sched_dep_time", "sched_arr_time")
FEWEST_VOTES, LEAST_SHARE = 3, 0.9


def parse(text: TextRows) -> ParsedFile:
    rows, codes = text.rows, _codes_by_number(text.rows)
    for end in ("origin", "dest") if codes else ():
        rows = with_texts_changed(rows, end, lambda name: codes.get(name, name))
    parsed = parse_flights(replace(text, rows=rows))
    if codes:
        parsed.notes.append(f"{len(codes)} airport numbers got the codes that the same flights have on other days")
    return parsed


def _codes_by_number(rows: pa.Table) -> dict[str, str]:
    """A number gets a code only if nearly all the flights that the file shows with both agree."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    keys = [name for name in SAME_FLIGHT if name in rows.schema.names]
    for end in ("origin", "dest"):
        if not any(map(_is_number, rows[end].combine_chunks().dictionary.to_pylist())):
            continue
        counts = rows.group_by([*keys, end]).aggregate([([], "count_all")])
        counts = counts.cast(pa.schema(dict.fromkeys([*keys, end], pa.string()) | {"count_all": pa.int64()}))
        is_number = pc.match_substring_regex(counts[end], r"^\d{5}$")
        numbered = counts.filter(is_number).select([*keys, end]).rename_columns({end: "number"})
        pairs = numbered.join(counts.filter(pc.invert(is_number)), keys, join_type="inner")
        for pair in pairs.group_by(["number", end]).aggregate([("count_all", "sum")]).to_pylist():
            votes[pair["number"]][pair[end]] += pair["count_all_sum"]
    return {
        number: code
        for number, counter in votes.items()
        for code, count in counter.most_common(1)
        if count >= max(FEWEST_VOTES, LEAST_SHARE * counter.total())
    }


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"\d{5}", text))


KAGGLE_2015 = FileFormat(
    "Kaggle 2015",
    code_version=1,
    parser=replace(FLIGHT_PARSER, parse=parse),
    fields={
        "year": ("YEAR",),
        "month_number": ("MONTH",),
        "day_of_month": ("DAY",),
        "carrier": ("AIRLINE",),
        "flight_number": ("FLIGHT_NUMBER",),
        "origin": ("ORIGIN_AIRPORT",),
        "dest": ("DESTINATION_AIRPORT",),
        "tail": ("TAIL_NUMBER",),
        "sched_dep_time": ("SCHEDULED_DEPARTURE",),
        "sched_arr_time": ("SCHEDULED_ARRIVAL",),
        "sched_elapsed": ("SCHEDULED_TIME",),
        "dep_time": ("DEPARTURE_TIME",),
        "arr_time": ("ARRIVAL_TIME",),
        "dep_delay": ("DEPARTURE_DELAY",),
        "arr_delay": ("ARRIVAL_DELAY",),
        "taxi_out": ("TAXI_OUT",),
        "taxi_in": ("TAXI_IN",),
        "cancelled": ("CANCELLED",),
        "cancellation_code": ("CANCELLATION_REASON",),
        "diverted": ("DIVERTED",),
        "carrier_delay": ("AIRLINE_DELAY",),
        "weather_delay": ("WEATHER_DELAY",),
        "nas_delay": ("AIR_SYSTEM_DELAY",),
        "security_delay": ("SECURITY_DELAY",),
        "late_aircraft_delay": ("LATE_AIRCRAFT_DELAY",),
    },
    unused_headers="DAYOFWEEK|WHEELS(OFF|ON)|ELAPSEDTIME|AIRTIME|DISTANCE",
)
