"""`knockon sql` writes nothing into a home, and needs no right to."""

import pytest

from knockon.errors import UserError
from knockon.storage import user_queries, warehouse
from tests.support import knockon, published


def listing(home):
    return {path: path.stat().st_mtime_ns for path in home.root.rglob("*")}


@pytest.mark.parametrize(
    "query",
    [
        "copy (select 1) to '{}/tables/flights/2024-03.parquet'",
        "select 1; copy flights to '{}/flights.csv'",
        "explain analyze copy flights to '{}/flights.csv'",
        "export database '{}/export'",
        "attach '{}/mine.duckdb'",
    ],
)
def test_a_statement_that_writes_a_file_is_refused(small_home, query):
    with warehouse.read(small_home) as db, pytest.raises(UserError, match="only reads"):
        user_queries.run(db, query.format(small_home.root))


def test_out_may_not_be_in_the_home(small_home):
    result = knockon("sql", "select 1", "--out", small_home.root / "rows.csv", "--home", small_home.root)
    assert "inside the home" in result.stderr


def test_a_read_only_copy_is_queried_from_its_own_files_and_left_as_it_is(home, small_home):
    (home.tables / "features/2024-02.parquet").unlink()
    for path in (home.root, *home.root.rglob("*")):
        path.chmod(path.stat().st_mode & ~0o222)
    before = listing(home)
    [(march,)] = published(small_home, "select count(*) from features where month(flight_date) = 3")
    assert knockon("sql", "select count(*) from features", "--home", home.root).stdout.split()[-1] == str(march)
    assert knockon("status", "--home", home.root).returncode == 0
    assert "read-only" in knockon("rebuild", "--home", home.root).stderr
    assert listing(home) == before
