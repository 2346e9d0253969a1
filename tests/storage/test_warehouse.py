import json
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from knockon.dagster_project import launch
from knockon.schema.inputs import EXTRA_INPUTS
from knockon.storage import warehouse
from tests.support import (
    SMALL_MONTHS,
    a_minute_later,
    fingerprints,
    knockon,
    published,
    revise,
)

FEBRUARY, MARCH = SMALL_MONTHS
OLD_CLIENT = Path(sys.prefix) / "duckdb-1"


@pytest.mark.parametrize("read_only", [True, False])
@pytest.mark.slow
def test_an_analyst_with_the_warehouse_open_neither_blocks_nor_breaks_a_refresh(home, source, read_only):
    total = "select sum(dep_delay_min) from flights"
    home.warehouse.chmod(0o644)
    script = f"""
import duckdb, sys
db = duckdb.connect(sys.argv[1], read_only={read_only})
{"" if read_only else "db.execute('create table mine as select 1')"}
print(db.execute({total!r}).fetchone()[0], flush=True)
input()
print(db.execute({total!r}).fetchone()[0], flush=True)
"""
    command = [sys.executable, "-c", script, home.warehouse]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as analyst:
        old = int(analyst.stdout.readline())
        revise(source, MARCH, a_minute_later)
        launch.ingest(home, [MARCH], source)
        assert published(home, total)[0][0] > old
        assert int(analyst.communicate("\n")[0]) == old
    assert published(home, total)[0][0] > old


def test_a_copied_home_reads_its_own_features(home, small_home):
    (home.root / "tables/features/2024-02.parquet").unlink()
    warehouse.rebind(home)
    assert published(home, "select distinct month(flight_date) from features") == [(3,)]
    assert home.warehouse.stat().st_mode & 0o222 == 0


def test_every_table_and_column_has_a_comment_and_says_that_it_is_simulated(small_home):
    tables = "(select table_name, comment from duckdb_tables union all select view_name, comment from duckdb_views)"
    assert published(small_home, f"select table_name from {tables} where comment not like 'SIMULATED%'") == [("about",)]
    assert published(small_home, "select distinct table_name from duckdb_columns where comment is null") == [("about",)]
    assert published(small_home, "select count(*) from predictions") == [(0,)]


@pytest.mark.slow
def test_a_home_of_the_first_release_opens_whole_and_catches_up(home, source, small_home):
    """That release had fewer columns in features, and no analysts' tables."""
    added = ", ".join(column.name for column in EXTRA_INPUTS)
    for path in home.root.glob("tables/features/*.parquet"):
        duckdb.sql(f"select * exclude ({added}) from '{path}'").write_parquet(str(path.with_suffix(".old")))
        path.with_suffix(".old").replace(path)
        path.with_suffix(".json").write_text(json.dumps({"recipe": "old", "content": "old", "rows": 1}))
    shutil.rmtree(home.root / "tables/propagation")
    home.warehouse.chmod(0o644)
    with duckdb.connect(home.warehouse) as db:
        db.execute("drop table propagation; update about set recipe = 'old', home = ?", [str(home.root)])

    assert knockon("status", "--home", home.root).returncode == 0
    counts = "select count(*), count(hub_departures), (select count(*) from propagation) from features"
    assert published(home, counts) == [(published(small_home, counts)[0][0], 0, 0)]
    launch.ingest(home, SMALL_MONTHS, source)
    assert fingerprints(home) == fingerprints(small_home)


@pytest.mark.skipif(not OLD_CLIENT.exists(), reason="`make test` installs the DuckDB 1.x client")
def test_a_duckdb_1_client_reads_every_table_and_view(trained_home):
    script = """
import duckdb, json, sys
assert duckdb.__version__.startswith("1.")
db = duckdb.connect(sys.argv[1], read_only=True)
print(json.dumps({name: len(db.execute(f"from {name}").fetchall()) for name in sys.argv[2:]}))
"""
    counts = {name: rows for name, (rows, _) in fingerprints(trained_home).items()}
    command = [sys.executable, "-c", script, trained_home.warehouse, *counts]
    assert json.loads(subprocess.check_output(command, env={"PYTHONPATH": OLD_CLIENT})) == counts
