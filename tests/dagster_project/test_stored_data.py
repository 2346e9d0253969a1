"""Random ingests, revisions, replacements, changes of setting and kills, beside a model of what should be stored.

The model is a stack of sources for each month, in which a later one wins. A download takes the place of the last one.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from knockon.dagster_project import launch
from knockon.staleness import find_stale
from tests.killed_at import before_each_rename
from tests.server import serving
from tests.support import CHECKOUT, build, fingerprints, flight, make_home, report, stored, write_csv

MONTHS = ["2024-08", "2024-09"]
BTS_NAME = "On_Time_Reporting_Carrier_On_Time_Performance_1987_present_2024_{}.zip"
PUBLISHED = range(1, 23)  # an edition withdraws up to two of these flights, which is below the share that is refused
EFFORT = int(os.environ.get("KNOCKON_TEST_EFFORT", 1))

months = st.sampled_from(MONTHS)
delays = st.dictionaries(st.integers(17, 26), st.integers(0, 90), max_size=6)  # by flight number
temperatures = st.dictionaries(st.integers(0, 5), st.integers(10, 30), max_size=4)  # by hour
names = st.sampled_from(["flights.csv", "export.csv", "2024/flights.csv"])
sometimes = st.sampled_from([False, False, False, True])
kill_at = st.none() | st.floats(0, 1)  # how far through its writes the command gets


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


class SourceTables(RuleBasedStateMachine):
    """Flights and weather alone, without Dagster, which allows many more steps."""

    most_renames = 14

    def __init__(self):
        super().__init__()
        self.cleanup = ExitStack()
        self.folder = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.server = self.cleanup.enter_context(serving(self.folder / "published"))
        self.home = make_home(self.folder / "home", self.server.settings("attempts = 1"))
        self.stacks = {(kind, month): [] for kind in ("flights", "weather") for month in MONTHS}

    def teardown(self):
        self.cleanup.close()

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

    def apply(self, month, source, rows_by_kind, replace, kill_at):
        before = self.expected()
        for kind, rows in rows_by_kind.items():
            stack, layer = self.stacks[kind, month], (source is None, rows)
            if rows and replace:
                stack[:] = [layer]
            elif rows and source:
                stack.append(layer)
            elif rows and layer not in stack:
                stack[:] = [*((is_download, old) for is_download, old in stack if not is_download), layer]
        if kill_at is not None:
            self.ingest_until_killed(1 + int(kill_at * self.most_renames), month, source, replace)
            for key, rows in self.actual().items():
                assert dict(rows) in (before[key], self.expected()[key])
        self.ingest(month, source, replace)

    @initialize()
    def first_flights(self):
        for month in MONTHS:
            self.own_files(month, {17: 0}, {}, "flights.csv", False, None)

    @rule(month=months, flights=delays, weather=temperatures, name=names, replace=sometimes, kill_at=kill_at)
    def own_files(self, month, flights, weather, name, replace, kill_at):
        source = self.folder / "source"
        shutil.rmtree(source, ignore_errors=True)
        if flights:
            write_csv(source / name, flight_rows(month, flights))
        if weather:
            write_csv(source / "weather.csv", weather_rows(month, weather))
        if flights or weather:
            self.apply(month, source, {"flights": flights, "weather": weather}, replace, kill_at)

    @rule(
        month=months,
        delay=st.integers(0, 1),
        withdrawn=st.sets(st.integers(21, 22)),
        replace=sometimes,
        kill_at=kill_at,
    )
    def download(self, month, delay, withdrawn, replace, kill_at):
        flights = {number: delay for number in PUBLISHED if number not in withdrawn}
        path = self.server.folder / "PREZIP" / BTS_NAME.format(int(month[5:]))
        text = write_csv(path, flight_rows(month, flights)).read_text()
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(zipfile.ZipInfo("flights.csv"), text)
        self.apply(month, None, {"flights": flights}, replace, kill_at)

    @invariant()
    def holds_what_the_model_does(self):
        assert self.actual() == {key: sorted(rows.items()) for key, rows in self.expected().items()}


class WholePipeline(SourceTables):
    """Real Dagster runs and real kills. Every table must equal that of a new home which is given the model's rows."""

    most_renames = 60

    def __init__(self):
        super().__init__()
        self.settings = ""
        self.built_with = ""

    def ingest(self, month, source, replace):
        launch.ingest(self.home, [month], source, replace)
        self.built_with = self.settings

    def ingest_until_killed(self, rename, month, source, replace):
        options = [*(["--source", source] if source else []), *(["--replace"] if replace else [])]
        command = ["-m", "tests.killed_at", str(rename), "ingest", month, "--home", self.home.root, *options]
        assert subprocess.run([sys.executable, *command], cwd=CHECKOUT, check=False).returncode in (0, -9)

    @rule(text=st.sampled_from(["", "horizons_min = [30, 120]\n", "delay_minute_usd = 7\nhorizons_min = [60]\n"]))
    def change_settings(self, text):
        self.settings = text
        self.home = make_home(self.home.root, text + self.server.settings("attempts = 1"))

    @invariant()
    def is_stale_only_after_a_change_of_setting(self):
        assert bool(find_stale(self.home)) == (self.built_with != self.settings)

    def teardown(self):
        with self.cleanup:
            for (kind, month), rows in self.expected().items():
                if rows:
                    as_rows = flight_rows if kind == "flights" else weather_rows
                    write_csv(self.folder / "model" / f"{kind}-{month}.csv", as_rows(month, rows))
            launch.rebuild(self.home)
            launch.ingest(fresh := make_home(self.folder / "fresh", self.settings), MONTHS, self.folder / "model")
            assert fingerprints(self.home) == fingerprints(fresh)


def test_flights_and_weather_always_equal_the_model():
    run_state_machine_as_test(SourceTables, settings=settings(max_examples=4 * EFFORT, stateful_step_count=12))


@pytest.mark.slow
def test_every_table_always_equals_the_model():
    chosen = settings(max_examples=2 * EFFORT, stateful_step_count=14, phases=[Phase.generate])
    run_state_machine_as_test(WholePipeline, settings=chosen)
