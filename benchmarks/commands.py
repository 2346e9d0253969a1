"""Wall time and peak memory of each command, from an empty home. Set KNOCKON_HOME to keep that home.

python benchmarks/commands.py FIRST LAST SOURCE [options for `knockon run`]
"""

import os
import subprocess
import sys
import tempfile
import time


def timed(label: str, *arguments: str) -> None:
    started = time.perf_counter()
    command = [sys.executable, "-m", "knockon", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: knockon {' '.join(arguments)}")
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    print(f"{label:24} {time.perf_counter() - started:7.1f} s {gigabytes:5.1f} GB in its largest process", flush=True)


def main(first: str, last: str, source: str, *options: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        timed("demo", "demo", "--home", f"{scratch}/demo")
        os.environ.setdefault("KNOCKON_HOME", f"{scratch}/home")
        timed("ingest", "ingest", first, last, "--source", source)
        timed("ingest, nothing to do", "ingest", first, last, "--source", source)
        timed("run, after ingest", "run", first, last, "--source", source, *options)
        timed("--help", "--help")
        timed("status", "status")
        timed("sql", "sql", "select origin, avg(dep_delay_min) from flights group by origin")


if __name__ == "__main__":
    main(*sys.argv[1:])
