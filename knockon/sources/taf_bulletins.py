"""Parse TAFs as text, in today's code and in that from before November 2008.

metar-taf-parser fails on the older code, so the groups are split and dated here, and python-metar decodes them.
"""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np
import pyarrow as pa

from knockon.sources.airports import airport_of_station
from knockon.sources.distinct_values import DistinctValues
from knockon.sources.file_format import ParsedFile, Parser, TextRows
from knockon.sources.metar_code import decode_taf_group
from knockon.sources.taf_groups import GROUPS, MEASURES, NO_WEATHER, TIMES, parsed_groups
from knockon.sources.text_columns import TEXT
from knockon.sources.values import remembering

MAX_BYTES = 2**26  # a month of every US airport's TAFs is about half of this
UNDATED = "a bulletin gives only the day of the month: put the month in its name, as in KJFK_2024-09.txt"
HOUR, DAY = timedelta(hours=1), timedelta(days=1)

# The station, its issue time, which a few leave to the bulletin's heading, and its period.
START = re.compile(
    r"\b(?P<station>[A-Z][A-Z0-9]{3})(?P<marks>(?: +(?:AMD|COR))*)(?: +(?P<issued>\d{6})Z)? +"
    r"(?P<period>\d{4}/\d{4}|\d{6})\s+(?=(?:\d{5}|VRB\d\d)\w*(?:KT|MPS)|CNL)"
)
HEADING = re.compile(r"^FT\w{4} +\w{4} +(?P<sent>\d{6})(?: +(?P<mark>AA|CC|RR)\w)?", re.MULTILINE)
DATE_LINE = re.compile(r"^(\d{4})/(\d\d)/(\d\d) \d\d:\d\d", re.MULTILINE)  # as the NWS's own files start
CHANGE = re.compile(r"\b(FM|BECMG|TEMPO|PROB\d\d(?: TEMPO)?) ?(\d{4}/\d{4}|\d{6}|\d{4})Z?\b")
KINDS = {"FM": "from", "BE": "becoming", "TE": "temporary", "PR": "probable"}


def is_bulletin(head: str) -> bool:
    return bool(START.search(head.upper()))


def parse_bulletins(text: TextRows) -> ParsedFile:
    content, groups = re.sub(r"\r*\n|\r", "\n", text.rows["text"][0].as_py().upper()), []
    starts, left_out = list(START.finditer(content)), 0
    # A live forecast's bulletins are of the past weeks, or at most a day or two ahead of its moment.
    near, heading = _day_in_name(text.file.name) or (text.today and text.today - 12 * DAY), None
    for before, start, after in zip([None, *starts], starts, [*starts[1:], None], strict=False):
        preamble = content[before.end() if before else 0 : start.start()]
        body = content[start.end() : after.start() if after else None]
        heading = next(reversed(list(HEADING.finditer(preamble))), heading)
        try:
            near = date(*map(int, days[-1])) if (days := DATE_LINE.findall(preamble)) else near
            if near is None:
                return ParsedFile(GROUPS.empty_table(), {}, why_not_a_record=UNDATED)
            groups += list(_groups(start, preamble, heading, body, near))
        except ValueError:
            left_out += 1
    if not groups:
        return ParsedFile(GROUPS.empty_table(), {})
    columns: dict[str, Any] = {name: [group.get(name) for group in groups] for name in GROUPS.names}
    weather = DistinctValues(columns["present_weather"], np.arange(len(groups)))
    columns |= {name: np.array(columns[name], "datetime64[m]") for name in TIMES}
    columns |= {name: np.array(columns[name], float) for name in (*MEASURES, "probability_pct")}
    columns |= {name: pa.array(columns[name], TEXT) for name in ("airport", "product", "kind")}
    notes = [f"{left_out:,} TAF(s) are left out, as they are at no US airport, or their times cannot be read"]
    return parsed_groups(columns, weather, notes if left_out else [])


def _day_in_name(name: str) -> date | None:
    """The day that the name gives, or the middle of its month."""
    match = re.search(r"(?<!\d)(199\d|20\d\d)[-_.]?(0[1-9]|1[0-2])(?:[-_.]?(0[1-9]|[12]\d|3[01])|(?!\d))", name)
    if not match:
        return None
    first = date(int(match[1]), int(match[2]), 1)
    return first + DAY * (int(match[3]) - 1 if match[3] else (monthrange(first.year, first.month)[1] - 1) // 2)


def _groups(
    start: re.Match[str], preamble: str, heading: re.Match[str] | None, body: str, near: date
) -> Iterator[dict[str, Any]]:
    """Raises ValueError for a TAF that cannot be placed or dated."""
    airport, stamp = airport_of_station(start["station"]), start["issued"] or (heading["sent"] if heading else "")
    if not (airport and stamp):
        raise ValueError
    issued, mark = _on_day(stamp, near), heading["mark"] if heading else None
    if "/" in (period := start["period"]):
        begins, expires = (_on_day(each, issued.date()) for each in period.split("/"))
    else:
        begins = _on_day(period[:4], issued.date())
        expires = _next_at(period[4:], begins + HOUR)
    if heading and mark in ("CC", "RR"):  # a corrected or delayed TAF was not known until it was sent
        issued = max(issued, _on_day(heading["sent"], issued.date()))
    taf = {"airport": airport, "issued_utc": issued, "expires_utc": expires, "product": f"{start.start():09}"}
    taf["is_amendment"] = mark == "AA" or "AMD" in start["marks"] or bool(re.search(r"TAF +AMD\s*$", preamble))

    ended = re.split(r"=|\b(?:AMD|RMK|TAF)\b|\n(?:FT\w{4} |\d{4}/\d\d/)", body)[0]
    opening, *changes = CHANGE.split(" ".join(ended.split()))
    yield taf | {"kind": "opening", "valid_from_utc": issued} | _weather(opening)
    for word, times, code in zip(changes[::3], changes[1::3], changes[2::3], strict=True):
        group = {"kind": KINDS[word[:2]], "probability_pct": word[4:6] if word.startswith("PROB") else None}
        yield taf | group | _period(word, times, begins) | _weather(code)


def _period(word: str, times: str, begins: datetime) -> dict[str, datetime]:
    """The older code gives only hours, which lie within the TAF's 24."""
    if word == "FM":
        return {"valid_from_utc": _on_day(times, begins.date()) if len(times) == 6 else _next_at(times, begins)}
    if "/" in times:
        start, end = (_on_day(each, begins.date()) for each in times.split("/"))
    else:
        start = _next_at(times[:2], begins)
        end = _next_at(times[2:], start + HOUR)
    return {"valid_from_utc": start, "valid_to_utc": end}


def _weather(code: str) -> dict[str, Any]:
    decoded = decode_taf_group(code.strip())
    has_sky = decoded.cloud_oktas is not None or "CAVOK" in code
    weather = decoded.present_weather or (NO_WEATHER if NO_WEATHER in code or "CAVOK" in code else None)
    ceiling = np.inf if has_sky and decoded.ceiling_m is None else decoded.ceiling_m
    return decoded._asdict() | {"ceiling_m": ceiling, "present_weather": weather}


def _clock(hhmm: str) -> timedelta:
    """Hour 24 ends the day."""
    hours, minutes = int(hhmm[:2]), int(hhmm[2:] or 0)
    if hours > 24 or minutes > 59:
        raise ValueError
    return timedelta(hours=hours, minutes=minutes)


@remembering
def _on_day(ddhhmm: str, near: date) -> datetime:
    """The nearest time that is on that day of a month. Of two that are as near, the earlier."""
    days = [day for offset in range(-31, 32) if (day := near + offset * DAY).day == int(ddhhmm[:2])]
    return datetime.combine(min(days, key=lambda day: abs(day - near)), time()) + _clock(ddhhmm[2:])


def _next_at(hhmm: str, earliest: datetime) -> datetime:
    return earliest + (datetime.combine(earliest, time()) + _clock(hhmm) - earliest) % DAY


BULLETIN_PARSER = Parser(
    kind="tafs", parse=parse_bulletins, months_in=lambda _: set(), required={}, telling_fields=("text",)
)
