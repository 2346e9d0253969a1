"""Parse IEM's table of TAF groups."""

import re
from contextlib import suppress
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knockon.sources import metar_code
from knockon.sources.airport_rows import at_known_airports
from knockon.sources.distinct_values import DistinctValues, unreadable_notes
from knockon.sources.file_format import ParsedFile, Parser, TextRows
from knockon.sources.stamps import Minutes, months_of_stamps, read_stamps
from knockon.sources.taf_groups import GROUPS, NO_WEATHER, parsed_groups
from knockon.sources.text_columns import encoded, single_chunk
from knockon.sources.values import flag, measure

KINDS = {"OBSE": "opening", "FORE": "from", "FM": "from", "BEC": "becoming", "TEMP": "temporary", "PROB": "probable"}
NUMBERS = dict.fromkeys(("wind_knots", "gust_knots", "wind_direction", "visibility_miles"), measure)
# Until then a group's times had no day, and a TAF covered 24 hours.
DAYS_ADDED = np.datetime64("2008-11-05")
DAY = np.timedelta64(1, "D")


def parse_taf_table(text: TextRows) -> ParsedFile:
    rows, codes, notes = at_known_airports(text)
    if not rows.num_rows:
        return ParsedFile(GROUPS.empty_table(), {})
    issued, start, end = (read_stamps(text, rows, field, is_utc=True) for field in ("stamp", "start", "end"))
    if (is_undated := np.isnat(issued) | np.isnat(start)).any():
        notes.append(f"{is_undated.sum():,} row(s) are left out, as they have no time of issue or of start")
        kept = np.flatnonzero(~is_undated)
        rows, codes, issued, start, end = rows.take(kept), codes.take(kept), issued[kept], start[kept], end[kept]
    labels, product = _labels(rows), DistinctValues.of(rows, "product")
    kind = labels.map(lambda label: next((kind for word, kind in KINDS.items() if label.startswith(word)), None))
    by_times = np.select([~np.isnat(end), start == issued], ["temporary", "opening"], "from")
    kinds = np.where(kind.where(), np.array(kind.values, str).take(kind.codes), by_times)
    start = _redated(start, issued, issued.astype("datetime64[h]"))
    sent = np.array((corrected := product.map(_correction_time)).values, "datetime64[m]").take(corrected.codes)

    numbers = {field: DistinctValues.of(rows, field).map(measure) for field in NUMBERS}
    # IEM leaves the speed of a variable wind blank.
    variable = _found_in_text(rows, r"VRB(?P<found>\d\d)").map(measure).map(metar_code.from_knots).floats()
    sky = DistinctValues.zipped(DistinctValues.of(rows, "covers"), DistinctValues.of(rows, "bases"))
    columns = {
        "airport": codes.text(),
        "issued_utc": np.fmax(issued, sent),
        "valid_from_utc": start,
        "valid_to_utc": _redated(end, issued, start + np.timedelta64(1, "m")),
        "expires_utc": np.full(len(issued), "NaT", "datetime64[m]"),
        "product": product.text(),
        "is_amendment": DistinctValues.of(rows, "is_amendment").where(flag) | product.where(re.compile("-AA.$").search),
        "kind": encoded(pa.chunked_array([pa.array(kinds, pa.string())])),
        "probability_pct": labels.map(lambda label: measure(label[-2:])).floats(),
        "wind_speed_ms": np.fmax(numbers["wind_knots"].map(metar_code.from_knots).floats(), variable),
        "wind_gust_ms": numbers["gust_knots"].map(metar_code.from_knots).floats(),
        "wind_direction_deg": numbers["wind_direction"].floats(),
        "visibility_km": numbers["visibility_miles"].map(_visibility_km).floats(),
        "ceiling_m": sky.map(lambda lists: _ceiling_m(*lists)).floats(),
    }
    weather = DistinctValues.zipped(
        DistinctValues.of(rows, "present_weather").map(lambda codes: " ".join(_items(codes))),
        _found_in_text(rows, f"(?P<found>{NO_WEATHER})"),
    ).map(lambda found: found[0] or found[1])
    return parsed_groups(columns, weather, notes + unreadable_notes(rows, text.headers, NUMBERS))


def _labels(rows: pa.Table) -> DistinctValues:
    """Each group's kind, as `ftype` has it. Files from before August 2025 lack that, and there the text tells."""
    in_text = _found_in_text(rows, r"^(?P<found>FM|BECMG|TEMPO|PROB\d\d)")
    return DistinctValues.zipped(DistinctValues.of(rows, "kind"), in_text).map(
        lambda found: (found[0] or found[1] or "").upper()
    )


def _found_in_text(rows: pa.Table, pattern: str) -> DistinctValues:
    """Nearly every group has a text of its own, so the search is left to Arrow."""
    if "text" not in rows.schema.names:
        return DistinctValues.of(rows, "text")
    texts = single_chunk(rows["text"])
    found = pc.struct_field(pc.extract_regex(texts.dictionary, pattern), "found").dictionary_encode()
    return DistinctValues.of(pa.table({"found": found.take(texts.indices)}), "found")


def _redated(times: Minutes, issued: Minutes, earliest: Minutes) -> Minutes:
    """IEM guesses the day of an old TAF's group, and the month of any. A wrong guess leaves the time of day right."""
    month = times.astype("datetime64[M]")
    for step in (-1, 1):
        in_next_month = (month + np.timedelta64(step, "M")).astype("datetime64[m]") + (times - month)
        times = np.where(abs(in_next_month - issued) < 2 * DAY, in_next_month, times)
    earliest = earliest.astype("datetime64[m]")
    return np.asarray(np.where(issued < DAYS_ADDED, earliest + (times - earliest) % DAY, times), "datetime64[m]")


def _correction_time(product: str) -> datetime | None:
    """A corrected or delayed TAF keeps its issue time, but was not known until it was sent."""
    with suppress(ValueError):
        return datetime.strptime(product[:12], "%Y%m%d%H%M") if product[-4:-1] in ("-CC", "-RR") else None
    return None


def _visibility_km(miles: float) -> float:
    """IEM writes P6SM as 6.01, and 9999 metres as 6.21."""
    return 10 if 6 < miles < 6.3 else metar_code.from_miles(miles)


def _items(python_list: str | None) -> list[str]:
    return re.findall(r"[-+\w.]+", (python_list or "").upper())


def _ceiling_m(covers: str | None, bases: str | None) -> float | None:
    if not _items(covers):
        return None
    ceiling = metar_code.ceiling_of(list(zip(_items(covers), map(measure, _items(bases)), strict=False)))
    return np.inf if ceiling is None else ceiling


TAF_TABLE_PARSER = Parser(
    kind="tafs",
    parse=parse_taf_table,
    months_in=months_of_stamps,
    required={
        "the station": (("station",),),
        "the time of issue (valid)": (("stamp",),),
        "each group's start (fx_valid)": (("start",),),
        "the weather (sknt, visibility, presentwx, skyc and skyl)": (
            ("wind_knots", "visibility_miles", "present_weather", "covers", "bases"),
        ),
    },
    telling_fields=("start", "end", "kind"),
)
