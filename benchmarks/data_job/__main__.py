"""The papers' data job by knockon, Polars and pandas: zip, clean, UTC, chain, airport status, weather, Parquet.

    python -m benchmarks.data_job FOLDER FIRST_MONTH LAST_MONTH

Each runs in a process of its own, from the raw files. The peers are given each airport's time zone and station.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

CONTENDERS = ("knockon", "polars", "pandas")


def main(source: str, first: str, last: str) -> None:
    import duckdb

    with tempfile.TemporaryDirectory() as folder:
        seconds = {}
        for name in CONTENDERS:
            start = time.perf_counter()
            child = subprocess.Popen([sys.executable, "-m", __package__, source, first, last, name, folder])
            _, status, usage = os.wait4(child.pid, 0)
            seconds[name] = time.perf_counter() - start
            if status:
                sys.exit(f"{name} failed")
            ours, theirs = (f"from '{folder}/{each}.parquet'" for each in ("knockon", name))
            [(rows, unlike)] = duckdb.sql(
                f"select (select count(*) from ({theirs})), (select count(*) from (({ours} except all {theirs}) "
                f"union all ({theirs} except all {ours})))"
            ).fetchall()
            print(
                f"{name:8} {seconds[name]:6.1f} s, {seconds[name] / seconds['knockon']:.2f} of knockon's time, "
                f"{usage.ru_maxrss / 2**20:.1f} GB, {rows:,} rows, {unlike:,} found on one side only",
                flush=True,
            )


def run_one(source: str, first: str, last: str, name: str, folder: str) -> None:
    job, out, places = import_module(f"{__package__}.with_{name}"), Path(folder), Path(folder) / "airports.json"
    if name == "knockon":
        places.write_text(json.dumps(job.run(Path(source), first, last, out)))
        return
    given = json.loads(places.read_text())
    zips = [next(Path(source).glob(f"PREZIP/*_{month[:4]}_{int(month[5:])}.zip")) for month in given["months"]]
    job.run(zips, given["airports"], out / f"{name}.parquet")


if __name__ == "__main__":
    (main if len(sys.argv) == 4 else run_one)(*sys.argv[1:])
