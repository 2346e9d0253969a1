"""The parsers of numbers and clocks read back what they are given, and never take a part of it."""

from datetime import date, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knockon.sources import flight_fields
from knockon.sources.clocks import Clock, read_clock
from knockon.sources.dates import date_part, read_day
from knockon.sources.values import NULL_MARKS, flag, measure, tidy, whole_number

NUMBERS = st.integers(-9999, 99999)
NUMBER_FORMATS = st.sampled_from(
    ["{}", "{}.00", "{},00", "{:,}", "{:,}.00", " {} ", "{}.0", "{:+}", '="{}"', "{}.000000", "{:.5E}"]
)
TIMES = st.datetimes(datetime(1988, 1, 1), datetime(2040, 1, 1))
CLOCK_FORMATS = st.sampled_from(
    ["%H%M", "%H%M.0", "%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S%p", "1899-12-30 %H:%M:%S"]
)
SUFFIXES = st.sampled_from([" min", "h", " XYZ", "*", "?", "x", " (est)", "/2", "%", " 7", "+", " L", "+10"])


def minute_of(moment):
    return moment.hour * 60 + moment.minute


@given(NUMBERS, NUMBER_FORMATS)
def test_whole_numbers_are_read_back_in_any_format(number, format):
    assert whole_number(tidy(format.format(number))) == number


@given(st.integers(1, 9999), st.sampled_from(["({})", "{}-", "\N{MINUS SIGN}{}", "({:,}.00)"]))
def test_negatives_are_read_as_accountants_write_them(number, format):
    assert whole_number(format.format(number)) == -number


@given(NUMBERS, NUMBER_FORMATS, SUFFIXES)
def test_a_number_with_a_suffix_is_refused(number, format, suffix):
    assert whole_number(tidy(format.format(number).strip() + suffix)) is None
    assert measure(f"{number}.5{suffix}") is None


@given(st.integers(0, 999), st.integers(1, 99))
def test_a_fraction_is_not_a_whole_number(whole, hundredths):
    assert whole_number(f"{whole}.{hundredths:02}") is None
    assert whole_number(f"0.{hundredths:03}") is None


@pytest.mark.parametrize("text", ["1e3", "0x10", "1_0", "1,2,3", "٣", "9" * 5000, "1.0E+99", "inf"], ids=range(8))
def test_other_text_is_not_a_whole_number(text):
    assert whole_number(text) is None


@given(st.integers(-9999, 9999), st.sampled_from(["{}", "{}s", "{}V", "{}Vs"]), st.sampled_from(".,"))
def test_measures_are_read_back_with_noaas_marks(hundredths, format, point):
    assert measure(format.format(hundredths / 100).replace(".", point)) == hundredths / 100


@given(TIMES, CLOCK_FORMATS)
def test_clocks_are_read_back_in_any_format(moment, format):
    assert read_clock(f"{moment:{format}}") == Clock(minute_of(moment))


@given(TIMES, CLOCK_FORMATS, SUFFIXES)
def test_a_clock_with_an_unknown_suffix_is_refused(moment, format, suffix):
    assert read_clock(f"{moment:{format}}{suffix}") is None


@given(TIMES, st.sampled_from(["%H%M", "%H:%M", "%I:%M %p"]), st.sampled_from([("Z", 0), (" utc", 0), (" EST", -300)]))
def test_a_clock_may_name_its_zone(moment, format, zone):
    assert read_clock(f"{moment:{format}}{zone[0]}") == Clock(minute_of(moment), utc_offset=zone[1])


@given(TIMES, st.sampled_from(["%H%M+{}", "%H:%M (+{})", "%I:%M %p +{}"]), st.integers(1, 2))
def test_a_later_day_is_kept(moment, format, days):
    assert read_clock(f"{moment:{format.format(days)}}") == Clock(minute_of(moment), days_later=days)


@given(TIMES, st.none() | st.integers(-44, 48), st.sampled_from("T "))
def test_a_stamp_keeps_its_date_and_its_zone(moment, quarter_hours, separator):
    offset = None if quarter_hours is None else quarter_hours * 15
    stamp = moment.replace(tzinfo=None if offset is None else timezone(timedelta(minutes=offset))).isoformat(separator)
    assert read_clock(stamp) == Clock(minute_of(moment), str(moment.date()), utc_offset=offset)


@given(st.text(max_size=30) | st.text("0123456789:.,-+/() TZAPM", max_size=25))
def test_no_text_makes_a_parser_fail_or_leave_its_range(text):
    if (tidied := tidy(text)) is not None:
        for parse in (*flight_fields.PARSERS.values(), flight_fields.tail, measure, date_part):
            parse(tidied)
        clock = read_clock(tidied)
        assert clock is None or 0 <= clock.minute <= 1440


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2024-03-20 07:15", date(2024, 3, 20)),
        ("2024-03-20T00:00:00Z", date(2024, 3, 20)),
        ("2024-03-21T02:00:00Z", None),  # the evening before, at every airport of the mainland
        ("2024-03-20 07:15 maybe", None),
        ("20 Mar 2024 11pm", date(2024, 3, 20)),
    ],
)
def test_a_date_loses_its_time_only_where_that_cannot_change_the_day(text, day):
    assert read_day(date_part(text), False) == day


@pytest.mark.parametrize(("text", "value"), [("1.00", True), ("0", False), ("TRUE", True), ("no", False), ("2", None)])
def test_flags(text, value):
    assert flag(text) is value


@pytest.mark.parametrize(
    "text",
    [*sorted(NULL_MARKS), "None", "#NAME?", "#DIV/0!", "Err:502", "UNKNOWN", "TBD", "N00000", "0", "-1", "?", "NOTAIL"],
)
def test_a_placeholder_is_not_an_aircraft(text):
    assert (tidy(text) and flight_fields.tail(tidy(text))) is None


@pytest.mark.parametrize("text", ["N101AA", "N67", "N3KUAA", "NCHD", "C-FABC", "8805"])
def test_an_aircraft_is_kept(text):
    assert flight_fields.tail(text.lower()) == text
