"""Where BTS and NOAA keep their files, and how to tell a good download from an error page."""

import re
from pathlib import Path
from typing import NamedTuple

from knockon.errors import UserError
from knockon.sources.containers import PassedOver
from knockon.sources.distinct_values import DistinctValues
from knockon.sources.download import Downloader, Fetched
from knockon.sources.file_format import Kind
from knockon.sources.stations import STATION_LIST, read_station_list
from knockon.sources.tables import tables_in
from knockon.storage.home import Home

BTS_NAMES = {
    "reporting": "On_Time_Reporting_Carrier_On_Time_Performance_1987_present",
    "marketing": "On_Time_Marketing_Carrier_On_Time_Performance_Beginning_January_2018",
}
FIRST_LCD_YEAR = 2005


class Location(NamedTuple):
    url: str
    path: Path  # where the download is kept


def bts_location(home: Home, month: str) -> Location:
    downloads = home.settings.downloads
    name = f"{BTS_NAMES[downloads.bts_table]}_{month[:4]}_{int(month[5:])}.zip"
    return Location(f"{downloads.bts_url.rstrip('/')}/{name}", home.raw / "PREZIP" / name)


def why_absent(home: Home, month: str) -> str:
    if home.settings.downloads.bts_table == "marketing" and month < "2018":
        return 'the Marketing table starts in 2018; set downloads.bts_table to "reporting"'
    if "1990" <= month < "2000":
        return "BTS's download folder lacks the 1990s; export them with its web form and use --source"
    return "BTS has not published it yet"


def fetch_flights(home: Home, downloader: Downloader, month: str) -> Path | None:
    url, target = bts_location(home, month)
    downloader.fetch(url, target, lambda path: validate_download(path, "flights"))
    return target if target.exists() else None


def station_year_file(home: Home, station: str, year: int) -> Path:
    return home.raw / f"v2/access/{year}/LCD_{station}_{year}.csv"


def station_list_file(home: Home) -> Path:
    return home.raw / "v2/doc" / STATION_LIST


def fetch_from_noaa(home: Home, downloader: Downloader, target: Path) -> Fetched:
    def validate(path: Path) -> None:
        if target.name != STATION_LIST:
            validate_download(path, "weather")
        elif not read_station_list(path).by_id:
            raise UserError("the response is not a station list")

    url = f"{home.settings.downloads.lcd_url.rstrip('/')}/{target.relative_to(home.raw).as_posix()}"
    return downloader.fetch(url, target, validate)


def period_in_name(path: Path) -> str | None:
    """The month or the year, if the file has the name that BTS or NOAA gives it."""
    if match := re.fullmatch(r"On_Time_\w+_Performance_[\w()]+_(\d{4})_(\d\d?)\.(?:zip|csv)", path.name):
        return f"{match[1]}-{int(match[2]):02}"
    match = re.fullmatch(r"LCD_\w{11}_(\d{4})\.csv", path.name)
    return match[1] if match else None


def validate_download(path: Path, kind: Kind) -> None:
    """Raise unless the file is whole: a zip's checksum holds, and the last row has all its fields."""
    has_table = False
    for found in tables_in(path):
        if isinstance(found, PassedOver):
            if found.is_unreadable:
                raise UserError(f"{found.file.name}: {found.reason}")
        elif found.layout.format.kind == kind:
            has_table = True
            found.layout.check("the response")
            if DistinctValues.of(found.read_rows(), "is_cut").where().any():
                raise UserError(f"{found.file.name} ends in the middle of a row")
    if not has_table:
        raise UserError(f"the response holds no {kind} table; it may be an error page")
