"""Random ingests, revisions, replacements, changes of setting and kills, beside a model of what should be stored.

The model is a stack of sources for each month, in which a later one wins. A download takes the place of the last one.
"""

import os
import random
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import pytest

from knockon.dagster_project import launch
from knockon.staleness import find_stale
from tests.killed_at import before_each_rename
from tests.server import serving
from tests.support import CHECKOUT, build, fingerprints, flight, make_home, report, stored, write_csv

pytestmark = pytest.mark.slow
MONTHS = ["2024-08", "2024-09"]
BTS_NAME = "On_Time_Reporting_Carrier_On_Time_Performance_1987_present_2024_{}.zip"
PUBLISHED = range(1, 23)  # an edition may withdraw one of these flights, which is below the share that is refused
EFFORT = int(os.environ.get("KNOCKON_TEST_EFFORT", 1))

NAMES = ["flights.csv", "export.csv", "2024/flights.csv"]
SETTINGS = ["", "horizons_min = [30, 120]\n", "delay_minute_usd = 7\nhorizons_min = [60]\n"]


def flight_rows(month, delays):
    return [
        flight(FL_DATE=f"{month}-15", OP_CARRIER_FL_NUM=number, TAIL_NUM=f"N{number}AA", DEP_DELAY=delay)
        for number, delay in sorted(delays.items())
    ]


def weather_rows(month, temperatures):
    return [
        report(DATE=f"{month}-15T0{hour}:51:00", HourlyDryBulbTemperature=value)
        for hour, value in sorted(temperatures.items())
    ]


class Killed(BaseException):
    pass


class SourceTables:
    """Flights and weather alone, without Dagster, which allows many more steps."""

    most_renames = 14

    def __init__(self, folder, server, seed):
        self.folder, self.server, self.random = folder, server, random.Random(seed)
        self.home = make_home(folder / "home", server.settings("attempts = 1"))
        self.stacks = {(kind, month): [] for kind in ("flights", "weather") for month in MONTHS}
        self.moves = [self.own_files, self.download]

    def play(self, steps):
        for month in MONTHS:
            self.give(month, {17: 0}, {})
        for move in self.random.sample(self.moves * (steps // len(self.moves)), steps):
            move()
            self.check()

    def ingest(self, month, source, replace):
        build(self.home, source, [month], replace=replace)

    def ingest_until_killed(self, rename, month, source, replace):
        def die(number):
            if number >= rename:
                raise Killed

        with patch.object(Path, "replace", before_each_rename(die)), suppress(Killed):
            self.ingest(month, source, replace)

    def expected(self):
        return {
            key: {row: value for _, rows in stack for row, value in rows.items()} for key, stack in self.stacks.items()
        }

    def actual(self):
        queries = {
            "flights": "select flight_number, dep_delay_min from flights where strftime(flight_date, '%Y-%m') = '{}'",
            "weather": "select hour(observed_utc) - 5, temperature_c from weather "
            "where strftime(observed_utc, '%Y-%m') = '{}'",
        }
        return {(kind, month): sorted(stored(self.home, queries[kind].format(month))) for kind, month in self.stacks}

    def check(self):
        assert self.actual() == {key: sorted(rows.items()) for key, rows in self.expected().items()}

    def some(self, keys, most):
        return {key: self.random.randint(10, 30) for key in self.random.sample(keys, self.random.randint(0, most))}

    def mishaps(self):
        kill_at = self.random.randint(1, self.most_renames) if self.random.random() < 0.5 else None
        return {"replace": self.random.random() < 0.2, "kill_at": kill_at}

    def own_files(self):
        flights, weather = self.some(range(17, 27), 6), self.some(range(6), 4)
        if flights or weather:
            self.give(self.random.choice(MONTHS), flights, weather, **self.mishaps())

    def give(self, month, flights, weather, **mishaps):
        source = self.folder / "source"
        shutil.rmtree(source, ignore_errors=True)
        if flights:
            write_csv(source / self.random.choice(NAMES), flight_rows(month, flights))
        if weather:
            write_csv(source / "weather.csv", weather_rows(month, weather))
        self.apply(month, source, {"flights": flights, "weather": weather}, **mishaps)

    def download(self):
        month, delay, withdrawn = self.random.choice(MONTHS), self.random.randint(0, 1), self.some([21, 22], 1)
        flights = {number: delay for number in PUBLISHED if number not in withdrawn}
        path = self.server.folder / "PREZIP" / BTS_NAME.format(int(month[5:]))
        text = write_csv(path, flight_rows(month, flights)).read_text()
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(zipfile.ZipInfo("flights.csv"), text)
        self.apply(month, None, {"flights": flights}, **self.mishaps())

    def apply(self, month, source, rows_by_kind, replace=False, kill_at=None):
        print(month, source or "download", rows_by_kind, f"{replace=} {kill_at=}", file=sys.stderr)
        before = self.expected()
        for kind, rows in rows_by_kind.items():
            stack, layer = self.stacks[kind, month], (source is None, rows)
            if rows and replace:
                stack[:] = [layer]
            elif rows and source:
                stack.append(layer)
            elif rows and layer not in stack:
                stack[:] = [*((is_download, old) for is_download, old in stack if not is_download), layer]
        if kill_at:
            self.ingest_until_killed(kill_at, month, source, replace)
            for key, rows in self.actual().items():
                assert dict(rows) in (before[key], self.expected()[key])
        self.ingest(month, source, replace)


class WholePipeline(SourceTables):
    """Real Dagster runs and real kills. Every table must equal that of a new home which is given the model's rows."""

    most_renames = 50

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.settings = self.built_with = ""
        self.moves += [self.own_files, self.change_settings]

    def ingest(self, month, source, replace):
        launch.ingest(self.home, [month], source, replace)
        self.built_with = self.settings

    def ingest_until_killed(self, rename, month, source, replace):
        options = [*(["--source", source] if source else []), *(["--replace"] if replace else [])]
        command = ["-m", "tests.killed_at", str(rename), "ingest", month, "--home", self.home.root, *options]
        assert subprocess.run([sys.executable, *command], cwd=CHECKOUT, check=False).returncode in (0, -9)

    def change_settings(self):
        self.settings = self.random.choice([each for each in SETTINGS if each != self.settings])
        self.home = make_home(self.home.root, self.settings + self.server.settings("attempts = 1"))

    def check(self):
        super().check()
        assert bool(find_stale(self.home)) == (self.built_with != self.settings)

    def from_the_model(self):
        for (kind, month), rows in self.expected().items():
            if rows:
                as_rows = flight_rows if kind == "flights" else weather_rows
                write_csv(self.folder / "model" / f"{kind}-{month}.csv", as_rows(month, rows))
        launch.ingest(fresh := make_home(self.folder / "fresh", self.settings), MONTHS, self.folder / "model")
        return fresh


@pytest.fixture
def publisher(tmp_path):
    with serving(tmp_path / "published") as server:
        yield server


@pytest.mark.parametrize("seed", range(EFFORT))
def test_flights_and_weather_always_equal_the_model(tmp_path, publisher, seed):
    SourceTables(tmp_path, publisher, seed).play(12)


@pytest.mark.parametrize("seed", range(100, 100 + EFFORT))
def test_every_table_ends_equal_to_the_model(tmp_path, publisher, seed):
    (pipeline := WholePipeline(tmp_path, publisher, seed)).play(12)
    launch.rebuild(pipeline.home)
    assert fingerprints(pipeline.home) == fingerprints(pipeline.from_the_model())
