"""A damaged file is rebuilt, or named with what to do."""

import json

import pytest

from knockon.cli.status import status_of
from knockon.dagster_project import launch
from knockon.errors import DamagedError
from knockon.training.versions import latest_version
from tests.support import SMALL_MONTHS, copy_of, fingerprints, knockon

pytestmark = pytest.mark.slow


def cut_short(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def overwrite_the_middle(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 16] = b"\xff" * 16
    path.write_bytes(content)


def give_another_shape(path):
    path.write_text("[1]")


@pytest.mark.parametrize(
    ("damage", "patterns"),
    [
        (cut_short, ["tables/flights/2024-02.parquet", "tables/features/*.parquet", "tables/extreme_events/*.parquet"]),
        (overwrite_the_middle, ["tables/weather/*.parquet", "tables/rotations/2024-03.parquet"]),
        (cut_short, ["tables/*/*.json", "manifests/flights/*.json", "checks/*.json"]),
        (give_another_shape, ["tables/flights/*.json", "manifests/*-passed/2024-03.json", "last_ingest.json"]),
    ],
)
def test_tables_stamps_and_manifests_are_rebuilt(home, small_home, source, damage, patterns):
    for path in (path for pattern in patterns for path in home.root.glob(pattern)):
        damage(path)
    assert status_of(home)["problems"]
    launch.rebuild(home)
    if status_of(home)["problems"]:
        assert "Run `knockon ingest` for that again" in str(status_of(home)["problems"])
        launch.ingest(home, SMALL_MONTHS, source)
    assert status_of(home)["problems"] == []
    assert fingerprints(home) == fingerprints(small_home)


def test_staged_rows_are_asked_for_again(home, small_home, source):
    for path in [*home.staged.glob("*.parquet"), home.tables / "flights/2024-03.parquet"]:
        cut_short(path)
    result = knockon("rebuild", "--home", home.root)
    assert result.returncode == 1
    assert "ingest that file again" in result.stderr
    assert "Traceback" not in result.stderr
    launch.ingest(home, SMALL_MONTHS, source)
    assert fingerprints(home) == fingerprints(small_home)


@pytest.mark.parametrize(("name", "remedy"), [("warehouse.duckdb", "knockon rebuild"), ("home.json", "format_version")])
def test_a_query_names_the_damaged_file(home, name, remedy):
    (home.root / name).chmod(0o644)
    (home.root / name).write_text("{")
    [line] = knockon("sql", "select count(*) from flights", "--home", home.root).stderr.splitlines()
    assert f"{name} is damaged" in line
    assert remedy in line


def test_a_damaged_model_names_the_command_that_mends_it(trained_home, small_world, tmp_path):
    home = copy_of(trained_home, tmp_path / "home")
    version = latest_version(home, "default")
    give_another_shape(home.models / "default/in_service.json")
    assert latest_version(home, "default") == version
    for path in version.folder.glob("blend/[a-z]*"):
        overwrite_the_middle(path)
    with pytest.raises(DamagedError) as raised:
        version.require_intact()
    flights = next(small_world.glob("PREZIP/*_3.zip"))
    forecast = knockon("forecast", flights, "--as-of", "2024-03-12T17:10", "--home", home.root)
    assert "is lost or damaged" in forecast.stderr.splitlines()[-1]

    command = str(raised.value).split("`")[1].split()[1:]
    result = knockon(*command, "--source", small_world, "--json", "--home", home.root)
    assert json.loads(result.stdout)["problems"] == []
    assert fingerprints(home) == fingerprints(trained_home)
