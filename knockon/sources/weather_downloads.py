"""Download the station-years that some months' airports need.

NOAA can be down for weeks. A failure here therefore falls back on the file from an earlier run, and never stops the
flights from loading.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from knockon.months import shift
from knockon.progress import log, track
from knockon.sources import publishers
from knockon.sources.download import Downloader, DownloadError
from knockon.sources.staging import Findings, stage
from knockon.sources.stations import StationList, candidate_stations, read_station_list
from knockon.storage.home import Home

MOST_WARNINGS = 3


def months_with_margins(month: str) -> set[str]:
    """A month's weather reaches into both its neighbours, except that a few hours are not worth next year's file."""
    return {shift(month, -1), month, min(shift(month, 1), f"{month[:4]}-12")}


class WeatherDownloads:
    def __init__(self, home: Home) -> None:
        self.home, self.downloader = home, Downloader(home.settings.downloads)
        self.listed = StationList({})
        self.failures = 0

    def stage(self, airports_by_month: dict[str, list[str]]) -> Findings:
        """Try each airport's best station, then its next for the months that are still missing, and so on."""
        missing_months: dict[str, set[str]] = {}
        for month, airports in airports_by_month.items():
            if int(month[:4]) >= publishers.FIRST_LCD_YEAR:
                for airport in airports:
                    missing_months.setdefault(airport, set()).add(month)
        if not missing_months:
            return Findings()
        log(f"Checking NOAA for the weather of {len(missing_months)} airports")
        self.listed = read_station_list(self._fetch(publishers.station_list_file(self.home)))
        if not self.listed.by_id and not self.failures:
            log("Warning: NOAA's list of stations was not found at downloads.lcd_url")
            self.failures += 1
        candidates = candidate_stations(missing_months, self.listed, self.home.settings.stations)
        findings = Findings()
        for rank in range(max(map(len, candidates.values()))):
            stations = {airport: ids[rank] for airport, ids in candidates.items() if rank < len(ids)}
            for airport, found in self._stage_stations(stations, missing_months):
                findings.staged += [each for each in found.staged if each not in findings.staged]
                missing_months[airport] -= {month for _, file in found.staged for month in file.rows_by_month}
        if self.failures:
            log(f"Warning: {self.failures} weather download(s) failed; the next run tries them again")
        return findings

    def _stage_stations(self, stations: dict[str, str], months: dict[str, set[str]]) -> list[tuple[str, Findings]]:
        """The files of each airport's station for that airport's months, each with its airport."""
        wanted = [
            (airport, publishers.station_year_file(self.home, station, year))
            for airport, station in stations.items()
            for year in sorted({int(near[:4]) for month in months[airport] for near in months_with_margins(month)})
        ]
        with ThreadPoolExecutor(self.home.settings.downloads.connections) as pool:
            fetches = track(pool.map(self._fetch, [path for _, path in wanted]), "Downloading weather", len(wanted))
            fetched = [(airport, path) for path, (airport, _) in zip(fetches, wanted, strict=True) if path]
        findings = stage(self.home, [path for _, path in fetched], "weather")
        for found in findings:
            problems = [f"{each.file.name}: {each.reason}" for each in found.passed_over]
            for problem in (*problems, *(refusal.message for refusal in found.refused)):
                log(f"Warning: left out {problem}")
        return [(airport, found) for (airport, _), found in zip(fetched, findings, strict=True)]

    def _fetch(self, target: Path) -> Path | None:
        try:
            publishers.fetch_from_noaa(self.home, self.downloader, target)
        except DownloadError as error:
            self.failures += 1
            if self.failures <= MOST_WARNINGS:
                log(f"Warning: {error}")
        return target if target.exists() else None
