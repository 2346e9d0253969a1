import shutil

import pytest
from playwright.sync_api import sync_playwright

from knockon.features import derived_tables
from knockon.storage import warehouse
from knockon.storage.partitions import ALL_MONTHS
from tests.support import built, flight, knockon, numbered

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
TAIL = "</SCRIPT><IMG SRC=X ONERROR=ALERT(1)><B>"


@pytest.fixture(scope="module")
def visit():
    """Open a page offline, and return it once its charts are drawn with no error and no request."""
    if not CHROMIUM:
        pytest.skip("the report is tested in Chromium, which is not installed")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)

        def open_page(path):
            page, faults = browser.new_context(offline=True).new_page(), []
            page.on("pageerror", faults.append)
            page.on("dialog", faults.append)
            page.on("console", lambda message: message.type == "error" and faults.append(message.text))
            page.on(
                "request",
                lambda request: request.url.startswith(("blob:", "data:", path.as_uri())) or faults.append(request.url),
            )
            page.goto(path.as_uri())
            page.wait_for_selector("body[data-drawn]", timeout=90_000)
            assert faults == []
            assert page.locator(".chart").count() == page.locator(".chart:has(.trace)").count()
            return page

        yield open_page


def test_the_whole_report_draws_offline(trained_home, visit):
    assert knockon("report", "--home", trained_home.root).stdout.strip() == str(trained_home.report)
    assert trained_home.report.stat().st_size < 5e6
    page = visit(trained_home.report)
    captions = " | ".join(page.locator("figcaption").all_inner_texts())
    for chart in (
        "Day by day",
        "by hour",
        "by role",
        "by weather",
        "inherited minutes",
        "by horizon",
        "Calibration",
        "ROC",
        "recall",
        "inputs",
    ):
        assert chart in captions
    assert page.locator(".notice").inner_text().startswith("SIMULATED")
    assert page.locator(".shapelayer path").count() >= 1


def test_a_few_flights_with_no_weather_or_model_and_with_markup_for_a_tail(tmp_path, visit):
    there = flight(TAIL_NUM=TAIL, DEP_DELAY=200, ARR_DELAY=200)
    rows = numbered([there, there | {"ORIGIN": "ORD", "DEST": "JFK", "CRS_DEP_TIME": "1130"}])
    home = built(tmp_path, rows, derive=["rotations", "propagation", "daily_carriers"])
    derived_tables.WHOLE_HISTORY.build(home, ALL_MONTHS)
    warehouse.publish(home)
    assert "no flights from 2024-08" in knockon("report", "2024-08", "--home", home.root).stderr
    assert knockon("report", "--home", home.root).returncode == 0
    page = visit(home.report)
    assert TAIL in page.inner_text("body")
    assert "No day of this period has been scored" in page.inner_text("nav")
    assert page.locator("img").count() == 0
