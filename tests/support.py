"""Small hand-written source files, and ways to run the pipeline on them."""

import csv
import io
import multiprocessing
import os
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from pathlib import Path

from knockon.features import derived_tables
from knockon.schema import TABLES
from knockon.simulator.network import simulate
from knockon.simulator.source_files import write_world
from knockon.sources import collect, source_tables
from knockon.storage import warehouse
from knockon.storage.database import connect
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.training.split import Split

CHECKOUT = Path(__file__).resolve().parents[1]
DATA = CHECKOUT.parent / "shared" / "data"
KNOCKON = [sys.executable, "-m", "knockon"]
SMALL_MONTHS = ["2024-02", "2024-03"]
SMALL_SPLIT = Split(date(2024, 2, 18), date(2024, 3, 6), date(2024, 3, 9), date(2024, 3, 13))
QUICK_MODELS = """
[default]
trees = 60

[two_stage]
tuning_trials = 0
stage_one_rows = 1000

[tft_dcp]
hidden_size = 32
epochs = 3
ordinary_per_day = 20
analogs_from_p_late = 0.08
comparison_samples = 600
slow_baseline_samples = 256
comparison_rows = 500
"""

FLIGHT = {
    "FL_DATE": "2024-09-03",
    "OP_UNIQUE_CARRIER": "AA",
    "OP_CARRIER_FL_NUM": 1,
    "TAIL_NUM": "N101AA",
    "ORIGIN": "JFK",
    "DEST": "ORD",
    "CRS_DEP_TIME": "0900",
    "CRS_ELAPSED_TIME": 150,
    "DEP_DELAY": 0,
    "ARR_DELAY": 0,
    "CANCELLED": 0,
    "DIVERTED": 0,
}
REPORT = {
    "STATION": "USW00094789",
    "DATE": "2024-09-03T06:51:00",
    "LATITUDE": 40.6386,
    "LONGITUDE": -73.7622,
    "REPORT_TYPE": "FM-15",
    "HourlyDryBulbTemperature": 20,
    "HourlyStationPressure": 1010.5,
    "HourlyVisibility": 16.093,
    "HourlyWindSpeed": 3,
}
LGA = {"STATION": "USW00014732", "LATITUDE": 40.7794, "LONGITUDE": -73.8803}


def flight(**changes):
    return FLIGHT | changes


def cancelled(**changes):
    return flight(DEP_DELAY="", ARR_DELAY="", CANCELLED=1) | changes


def report(**changes):
    return REPORT | changes


def write_csv(path, rows, without=(), **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    names = [name for name in dict.fromkeys(name for row in rows for name in row) if name not in without]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, names, extrasaction="ignore", **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def numbered(rows):
    return [row | {"OP_CARRIER_FL_NUM": number} for number, row in enumerate(rows, 1)]


def make_home(path, settings=""):
    path.mkdir(parents=True, exist_ok=True)
    if settings:
        (path / "knockon.toml").write_text(settings)
    return Home.at(path)


def write_small_world(folder, first=date(2024, 2, 18), last=date(2024, 3, 13)):
    write_world(simulate(first, last, aircraft_per_carrier=7, seed=3), folder, seed=3)
    return folder


def build(home, source, months=("2024-09",), derive=(), replace=False):
    """The steps that the assets call, without Dagster, for tests of one table's logic."""
    months = list(months)
    collect.collect_flights(home, months, source, replace)
    for month in months:
        source_tables.build_flights(home, month)
    collect.collect_weather(home, months, source, replace)
    for month in months:
        source_tables.build_weather(home, month)
    collect.collect_tafs(home, months, source, replace)
    for month in months:
        source_tables.build_tafs(home, month)
    for derivation in derived_tables.MONTHLY:
        if any(table.name in derive for table in derivation.tables):
            for month in derivation.affected_months(home, months):
                derivation.build(home, month)
    return home


def built(folder, flights=(), reports=(), months=("2024-09",), derive=(), settings="", tafs=()):
    for name, rows in (("flights.csv", flights), ("weather.csv", reports), ("tafs.csv", tafs)):
        if rows:
            write_csv(folder / "source" / name, rows)
    return build(make_home(folder / "home", settings), folder / "source", months, derive)


def stored(home, query):
    """Query the monthly files."""
    with connect(home) as db:
        for table in TABLES:
            PartitionSet.of(home, table).bind(db)
        return db.execute(query).fetchall()


def published(home, query):
    with warehouse.read(home) as db:
        return db.execute(query).fetchall()


def fingerprints(home):
    """For each table in the warehouse, its row count and a hash of all its values."""
    query = "select count(*), sum(hash(t)) from {} as t"
    return {table.name: published(home, query.format(table.name))[0] for table in TABLES}


def change_times(home):
    return {
        path.relative_to(home.root / "tables").as_posix(): path.stat().st_mtime_ns
        for path in home.root.glob("tables/*/*.parquet")
    }


def knockon(*arguments, cwd=None, **environment):
    command = [*KNOCKON, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=os.environ | environment, check=False)


def in_own_process(function, *arguments):
    """For model code that imports torch, which on macOS cannot share the test process with XGBoost."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def revise(source, month, change):
    """Pass the rows of a month's zip through a function, as BTS does when it revises one."""
    [path] = source.glob(f"PREZIP/*_{month[:4]}_{int(month[5:])}.zip")
    with zipfile.ZipFile(path) as archive:
        [name] = archive.namelist()
        rows = list(csv.DictReader(io.StringIO(archive.read(name).decode())))
    text = write_csv(path, change(rows)).read_text()
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(name, text)


def a_minute_later(rows):
    return [row | {"DepDelay": row["DepDelay"] and float(row["DepDelay"]) + 1} for row in rows]


def copy_of(home, path):
    shutil.copytree(home.root, path)
    return Home.at(path)
