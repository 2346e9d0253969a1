"""Wall time and peak memory of each command, from an empty home. Set KNOCKON_HOME to keep that home.

python benchmarks/commands.py FIRST LAST SOURCE [options for `knockon run`]
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor


def largest_process(process: subprocess.Popen) -> int:
    """The most kilobytes that any process of its group is seen to hold."""
    most = 0
    while process.returncode is None:
        lines = subprocess.check_output(["ps", "-A", "-o", "pgid=,rss="], text=True).splitlines()
        most = max([most, *(int(size) for group, size in map(str.split, lines) if int(group) == process.pid)])
        time.sleep(0.2)
    return most


def timed(label: str, *arguments: str) -> None:
    started = time.perf_counter()
    command = [sys.executable, "-m", "knockon", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, process_group=0)
    # The models' steps are not the command's own children, so its resource usage would leave them out.
    with ThreadPoolExecutor(1) as pool:
        kilobytes = pool.submit(largest_process, process)
        if process.wait():
            sys.exit(f"failed: knockon {' '.join(arguments)}")
        seconds = time.perf_counter() - started
    gigabytes = kilobytes.result() / 1e6
    print(f"{label:24} {seconds:7.1f} s {gigabytes:5.1f} GB in its largest process", flush=True)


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
