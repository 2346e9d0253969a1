"""Where BTS and NOAA keep their files, and how a sound download is told from an error page."""

import re
from collections.abc import Iterable
from pathlib import Path

from knockon.assets.sources.delimited import find_sheets, read_to_end
from knockon.assets.sources.download import Downloader, Fetched
from knockon.assets.sources.layouts import BTS, LCD, Layout
from knockon.assets.sources.stations import STATION_LIST, read_station_list
from knockon.assets.storage.home import Home
from knockon.errors import UserError

BTS_NAMES = {
    "reporting": "On_Time_Reporting_Carrier_On_Time_Performance_1987_present",
    "marketing": "On_Time_Marketing_Carrier_On_Time_Performance_Beginning_January_2018",
}
FIRST_LCD_YEAR = 2005


def bts_location(home: Home, month: str) -> tuple[str, Path]:
    downloads = home.settings.downloads
    name = f"{BTS_NAMES[downloads.bts_table]}_{month[:4]}_{int(month[5:])}.zip"
    return f"{downloads.bts_url.rstrip('/')}/{name}", home.raw / "PREZIP" / name


def why_absent(home: Home, month: str) -> str:
    if home.settings.downloads.bts_table == "marketing" and month < "2018":
        return 'the Marketing table starts in 2018; set downloads.bts_table to "reporting"'
    if "1990" <= month < "2000":
        return "BTS's download folder lacks the 1990s; export them with its web form and use --source"
    return "BTS has not published it yet"


def fetch_flights(home: Home, downloader: Downloader, month: str) -> Path | None:
    url, target = bts_location(home, month)
    downloader.fetch(url, target, lambda path: _validate(path, BTS))
    return target if target.exists() else None


def station_year_file(home: Home, station: str, year: int) -> Path:
    return home.raw / f"v2/access/{year}/LCD_{station}_{year}.csv"


def station_list_file(home: Home) -> Path:
    return home.raw / "v2/doc" / STATION_LIST


def fetch_from_noaa(home: Home, downloader: Downloader, target: Path) -> Fetched:
    def validate(path: Path) -> None:
        if target.name != STATION_LIST:
            _validate(path, LCD)
        elif not read_station_list(path):
            raise UserError("the response is not a station list")

    url = f"{home.settings.downloads.lcd_url.rstrip('/')}/{target.relative_to(home.raw).as_posix()}"
    return downloader.fetch(url, target, validate)


def has_publisher_name(path: Path) -> bool:
    return _period_in_name(path) is not None


def may_hold(path: Path, months: Iterable[str]) -> bool:
    """False only where the publisher's own name for the file says that it is about another time."""
    period = _period_in_name(path)
    return period is None or any(month.startswith(period) for month in months)


def _period_in_name(path: Path) -> str | None:
    if match := re.fullmatch(r"On_Time_\w+_Performance_[\w()]+_(\d{4})_(\d\d?)\.(?:zip|csv)", path.name):
        return f"{match[1]}-{int(match[2]):02}"
    match = re.fullmatch(r"LCD_\w{11}_(\d{4})\.csv", path.name)
    return match[1] if match else None


def _validate(path: Path, layout: Layout) -> None:
    sheets = [sheet for sheet in find_sheets(path) if sheet.layout is layout]
    if not sheets:
        raise UserError(f"the response holds no {layout.kind} table; it may be an error page")
    for sheet in sheets:
        layout.require(sheet.header, "the response")
        read_to_end(sheet)
