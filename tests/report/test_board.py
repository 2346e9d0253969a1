import signal
from functools import partial

import pytest

from knockon.live.briefing import Request, brief
from knockon.report.board import Board
from tests.browser import PHONE, sticking_out
from tests.live.support import NOON, hub_day
from tests.processes import running, wait_for
from tests.support import KNOCKON, write_csv

TAIL = "</SCRIPT><IMG SRC=X ONERROR=ALERT(1)>"


@pytest.fixture(scope="module")
def board(trained_home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("board")
    other = hub_day()[1] | {"carrier": "Z2", "origin": "ATL", "dest": "ORD", "tail": TAIL}
    limits = write_csv(folder / "limits.csv", [{"kind": "duty", "flight": "Z12", "until": "16:00"}])
    request = Request(write_csv(folder / "today.csv", [*hub_day(), other]), swaps_wanted=3, limits=limits)
    Board(trained_home, brief(trained_home, request, NOON)).write(folder / "board.html")
    return folder / "board.html"


def listed(page):
    return page.locator("#flights [data-title=Flight]").all_inner_texts()


def test_the_board_shows_the_day_in_local_times_and_its_filters_outlast_a_reload(board, visit):
    page = visit(board, timezone_id="Asia/Tokyo")
    first = page.locator("#flights tbody tr").first.inner_text()
    assert first.split()[:5] == ["Z12", "DEN\N{EN DASH}ORD", "N101Z", "Mon", "12:15"]
    assert "inbound Z11" in first
    assert page.locator("#aircraft .line:has-text('N101Z') .leg").count() == 3
    assert page.locator("#aircraft .line:has-text('N102Z') .flown").count() == 1
    assert "Z12 and Z15" in page.inner_text("#swaps")
    assert "Mon 16:00" in page.inner_text("#misses")
    page.locator("#outlook .line:has-text('DEN') .hour:has-text('12h')").click()
    assert page.inner_text("#outlook-detail").startswith("DEN, Mon 12:00")

    page.select_option("#carrier", "Z2")
    page.reload()
    assert listed(page) == ["Z22 ATL\N{EN DASH}ORD"]
    assert TAIL in page.inner_text("#flights")
    assert page.locator("img").count() == 0
    page.select_option("#airport", "DEN")
    assert listed(page) == []


def test_the_board_fits_a_phone(board, visit):
    page = visit(board, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    assert sticking_out(page, "table") == []


@pytest.mark.slow
def test_every_follows_a_changing_file_and_outlasts_a_broken_one(trained_home, tmp_path, visit):
    file, html, log = write_csv(tmp_path / "today.csv", hub_day()), tmp_path / "board.html", tmp_path / "log"
    options = ["--as-of", str(NOON), "--every", "0.1", "--cancel", "Z16", "--html", html, "--home", trained_home.root]
    # Whatever a shell starts in the background ignores Ctrl-C, and so would the command.
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with running([*KNOCKON, "forecast", file, *options], log, "Forecasting again", preexec_fn=interruptible) as process:
        file.write_text("flight_da")
        wait_for(lambda: "failed: today.csv holds no table" in html.read_text())
        assert "Z12" in visit(html).inner_text("#flights")
        rows = hub_day()[:5]  # without the flight that the what-if cancels
        rows[1]["cancelled"] = 1
        write_csv(tmp_path / "next.csv", rows).replace(file)
        wait_for(lambda: "Z12 DEN-ORD is now cancelled" in log.read_text(), pause=0.05)
        shown = tmp_path / "shown.html"
        shown.write_bytes(html.read_bytes())
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert "is now cancelled" in visit(shown).inner_text("#changes")
