import re
from datetime import datetime

import pytest

from knockon.features import derived_tables
from knockon.report import page as report
from knockon.report.aircraft_days import aircraft_day
from knockon.report.trust import warnings_in_words
from knockon.storage import warehouse
from knockon.storage.partitions import ALL_MONTHS
from tests.browser import PAPER, PHONE, sticking_out
from tests.support import built, flight, knockon, numbered, published

TAIL = "</SCRIPT><IMG SRC=X ONERROR=ALERT(1)><B>"


@pytest.fixture(scope="module")
def page(trained_home, visit):
    assert knockon("report", "--home", trained_home.root).stdout.strip() == str(trained_home.report)
    return visit(trained_home.report)


def test_the_whole_report_draws_offline_in_plain_words(trained_home, page):
    assert trained_home.report.stat().st_size < 5e6
    assert page.locator(".chart").count() == page.locator(".chart:has(.trace)").count()
    captions = " | ".join(page.locator("figcaption").all_inner_texts())
    for chart in (
        "Day by day",
        "by hour",
        "by role",
        "new delay",
        "by weather",
        "worst event",
        "come true",
        "leans on",
    ):
        assert chart in captions
    assert page.locator(".notice").inner_text().startswith("SIMULATED")
    assert page.locator(".shapelayer path").count() >= 1
    words = " ".join(page.locator("nav, section").all_text_contents())
    assert "measured on 10 to 13 March 2024" in words
    assert "$100 a minute of delay and $10,000 a cancellation" in words
    assert re.findall(r"\w+_\w+|\bAUC\b|\bROC\b|\bdefault\b|\bNaN\b|\bundefined\b", words) == []


def test_a_reader_finds_an_airport_sorts_the_table_and_sees_it_beside_the_network(trained_home, page):
    airports = page.locator(".table:has(input)").nth(1)
    airports.get_by_role("button", name="Arrived on time").click()
    shares = [float(text.rstrip("%")) for text in airports.locator("[data-title='Arrived on time']").all_inner_texts()]
    assert shares == sorted(shares, reverse=True)
    airports.locator("input").fill("denver")
    airports.locator("td button").click()
    query = "select sum(on_time_arrivals) / sum(arrivals) from on_time_airports"
    [(own,)], [(network,)] = (published(trained_home, query + where) for where in (" where airport = 'DEN'", ""))
    assert page.inner_text("#focus h3").startswith("DEN Denver")
    assert page.inner_text("#focus tr:has-text('Arrived on time')").split()[-2:] == [f"{own:.1%}", f"{network:.1%}"]


def test_in_print_no_chart_is_cut_or_split(page):
    page.emulate_media(media="print")
    page.evaluate(f"document.body.style.width = '{PAPER['width']}px'; document.body.style.margin = 0")
    boxes = page.eval_on_selector_all(
        "figure",
        """all => all.map(figure => [figure.getBoundingClientRect().toJSON(), getComputedStyle(figure).breakInside,
            figure.querySelector(".main-svg").getBoundingClientRect().toJSON(),
            Math.max(...[...figure.querySelectorAll(".xtick, .legend")].map(it => it.getBoundingClientRect().right))
        ])""",
    )
    page.emulate_media(media="screen")
    page.evaluate("document.body.style = ''")
    assert len(boxes) > 15
    for figure, breaks, picture, drawn_to in boxes:
        assert breaks == "avoid"
        assert figure["height"] < PAPER["height"]
        assert max(picture["right"], drawn_to or 0) <= figure["right"] + 1 <= PAPER["width"] + 2
        assert picture["bottom"] <= figure["bottom"] + 1


def test_on_a_phone_tables_fit_and_a_swipe_over_a_chart_scrolls_the_page(trained_home, visit):
    page = visit(trained_home.report, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    assert sticking_out(page, "table, .main-svg") == []
    page.locator(".charts .chart").first.evaluate("chart => chart.scrollIntoView()")
    before, touch = page.evaluate("scrollY"), page.context.new_cdp_session(page)
    for kind, y in (("touchStart", 250), *(("touchMove", y) for y in range(230, 40, -20))):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 200, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function(f"() => scrollY > {before + 100}", timeout=10_000)


def test_a_few_flights_with_no_weather_or_model_and_with_markup_for_a_tail(tmp_path, visit):
    there = flight(TAIL_NUM=TAIL, DEP_DELAY=200, ARR_DELAY=200)
    texas = [flight(ORIGIN=code, TAIL_NUM=f"N{number}AA") for number, code in enumerate(["DFW"] * 9 + ["DAL"], 1)]
    rows = numbered([there, there | {"ORIGIN": "ORD", "DEST": "JFK", "CRS_DEP_TIME": "1130"}, *texas])
    home = built(tmp_path, rows, derive=["rotations", "propagation", "daily_carriers", "on_time_carriers"])
    derived_tables.WHOLE_HISTORY.build(home, ALL_MONTHS)
    warehouse.publish(home)
    assert "no flights from 2024-08" in knockon("report", "2024-08", "--home", home.root).stderr
    report.build(home, ["2024-09"], home.report)
    page = visit(home.report)
    assert TAIL in page.inner_text("body")
    assert "No day of this period has been scored" in page.inner_text("nav")
    assert page.locator("img").count() == 0
    assert "NOAA" not in page.inner_text("footer")
    assert all(page.locator(link.get_attribute("href")).count() for link in page.locator("nav a").all())
    label = page.locator("figure:has-text('by role') .textpoint:has-text('DFW')")
    label.hover(force=True)
    assert page.locator(".hovertext").text_content().startswith("DFW: 9 departures")


def test_a_diagram_draws_each_real_leg_apart_and_marks_a_diversion():
    def leg(origin, dest, hour, has_landed):
        times = dict.fromkeys(("sched_dep_utc", "dep_utc"), datetime(2024, 9, 3, hour))
        times |= {"sched_arr_utc": datetime(2024, 9, 3, hour + 1), "is_diverted": not has_landed}
        times["arr_utc"] = times["sched_arr_utc"] if has_landed else None
        day = {"flight_date": "2024-09-03", "tail": "N1", "is_in_event": False, "day_inherited_min": 9}
        return day | times | {"carrier": "AA", "flight_number": 1, "origin": origin, "dest": dest, "dep_delay_min": 0}

    legs = [leg("JFK", "BOS", 8, True), leg("BOS", "DCA", 10, False), leg("BWI", "JFK", 14, True)]
    _, flown, diverted = aircraft_day(legs)["data"]
    assert flown["y"] == ["JFK", "BOS", None, "BWI", "JFK", None]
    assert diverted["y"] == ["BOS"]


@pytest.mark.parametrize(
    ("right", "missed", "words"),
    [
        (80, 240, "8 in 10 warnings are right, and 1 in 4 late flights gets one"),
        (30, 1, "1 in 3 warnings is right, and nearly all late flights get one"),
    ],
)
def test_warnings_are_put_in_words(right, missed, words):
    bins = [{"bin": 49, "flights": 900, "late": missed}, {"bin": 50, "flights": 100, "late": right}]
    assert warnings_in_words(bins) == words
