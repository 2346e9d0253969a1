"""Opening knockon's pages in Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
PAPER = {"width": 718, "height": 1047}  # A4 inside its margins


@contextmanager
def browsing():
    """Gives a function that opens a page offline, and returns it once it is drawn with no error and no request."""
    if not CHROMIUM:
        pytest.skip("pages are tested in Chromium, which is not installed")
    with sync_playwright() as driver:
        browser, faults = driver.chromium.launch(executable_path=CHROMIUM), []

        def open_page(path, **device):
            page = browser.new_context(offline=True, **device).new_page()
            page.on("pageerror", lambda error: faults.append(error))
            page.on("dialog", lambda dialog: faults.append(dialog))
            page.on("console", lambda message: message.type == "error" and faults.append(message.text))
            page.on(
                "request",
                lambda request: request.url.startswith(("blob:", "data:", path.as_uri())) or faults.append(request.url),
            )
            page.goto(path.as_uri())
            assert faults == []
            page.wait_for_selector("body[data-drawn]", timeout=90_000)
            assert faults == []
            return page

        yield open_page
        assert faults == []


def sticking_out(page, selector):
    """The elements that reach beyond the page's width, or whose content is cut."""
    return page.eval_on_selector_all(
        selector,
        """all => all.filter(each => each.getBoundingClientRect().right > document.documentElement.clientWidth + 1
            || (each.tagName === "TABLE" && each.scrollWidth > each.clientWidth + 1)).map(each => each.textContent)""",
    )
