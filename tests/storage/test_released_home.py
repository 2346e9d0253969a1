"""A home that the released code made must open, forecast and refresh, and keep its rows and its models."""

import os
import shutil
import subprocess
import sys

import dagster as dg
import numpy as np
import pytest

from knockon.dagster_project.definitions import job_named
from knockon.dagster_project.run_outcome import month_tags
from knockon.schema import KEY
from tests.support import (
    CHECKOUT,
    QUICK_MODELS,
    SMALL_MONTHS,
    SMALL_SPLIT,
    knockon,
    make_home,
    published,
)

pytestmark = pytest.mark.slow
RELEASE = "ae9dd03"  # format version 1
SCORED_AGAIN = {"predictions", "analogs", "forecast_levels", "metrics", "drift"}
# Their definitions of late arrivals, and of an event's cost, have been corrected.
REDEFINED = {"daily_airports", "daily_carriers", "daily_routes", "event_costs"}
AS_OF = "2024-03-12T17:10"


@pytest.fixture(scope="module")
def released_knockon(tmp_path_factory):
    """The command line of the release, from the git history."""
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(
        ["git", "archive", "-o", folder / "code.tar", RELEASE, "knockon"], cwd=CHECKOUT, check=False
    )
    if archive.returncode:
        pytest.skip(f"the git history does not reach the release {RELEASE}")
    shutil.unpack_archive(folder / "code.tar", folder, filter="data")

    def run(*arguments):
        command = [sys.executable, "-m", "knockon.dagster_project.cli", *map(str, arguments)]
        subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(folder)}, check=True)

    return run


def rows_by_table(home, columns=None):
    """With `columns`, only those are read, so that a column that a later release adds does not count."""
    listed = "select table_name, string_agg(column_name, ', ') from duckdb_columns where database_name = 'warehouse'"
    columns = columns or dict(published(home, f"{listed} and table_name != 'about' group by table_name"))
    return columns, {
        name: published(home, f"select {names} from {name} order by all") for name, names in columns.items()
    }


def model_files(home):
    return {path: path.read_bytes() for path in home.models.rglob("*") if path.is_file() and ".locks" not in path.parts}


def chances(home, table):
    """Of the flights that have a tail and are not yet due, on a day whose cutoffs all follow the model's data."""
    chosen = f"select * from {table} where horizon_min > 0 and flight_date > '2024-03-11' and p_late is not null"
    with_tails = f"({chosen}) as chosen semi join (from flights where tail is not null) using ({', '.join(KEY)})"
    return np.array(published(home, f"select p_late from {with_tails} order by model, {', '.join(KEY)}, horizon_min"))


def refresh(home):
    job = dg.build_reconstructable_job(job_named.__module__, "job_named", ("refresh",), {"home_path": str(home.root)})
    config = {"resources": {"workspace": {"config": {"home_path": str(home.root)}}}}
    with dg.DagsterInstance.from_config(str(home.root / "dagster")) as instance:
        return dg.execute_job(job, instance, config, month_tags(SMALL_MONTHS)).success


def test_it_opens_forecasts_and_refreshes(released_knockon, small_world, tmp_path):
    home = make_home(tmp_path / "home", f'source = "{small_world}"\n{QUICK_MODELS}')
    split = ["--train-until", SMALL_SPLIT.train_until, "--validate-until", SMALL_SPLIT.validate_until]
    forecast = ["forecast", next(small_world.glob("PREZIP/*_3.zip")), "--as-of", AS_OF, "--home", home.root, "--out"]
    released_knockon("run", *SMALL_MONTHS, *split, "--home", home.root)
    released_knockon(*forecast, tmp_path / "released.parquet")
    (columns, rows), models = rows_by_table(home), model_files(home)
    assert {model for (model,) in published(home, "select model from predictions")} == {
        "default",
        "two_stage",
        "tft_dcp",
    }

    # The release filled gaps in the weather by the paper's rule, and nothing else may change a row.
    home.settings_file.write_text(f'weather_gaps = "paper"\n{home.settings_file.read_text()}')
    assert knockon("status", "--home", home.root).returncode == 0
    assert knockon(*forecast, tmp_path / "now.parquet").returncode == 0
    # The stored models are the same, and only the logit offset is worked out anew.
    live = (chances(home, f"'{tmp_path / name}.parquet'") for name in ("now", "released"))
    np.testing.assert_allclose(*live, rtol=0.25)
    scored = chances(home, "predictions")
    assert knockon("report", "--home", home.root).returncode == 0

    assert refresh(home)
    assert model_files(home) == models
    np.testing.assert_allclose(chances(home, "predictions"), scored, rtol=0.25)
    # The release's models have learned from the whole night after their last day.
    assert published(home, "select min(cutoff_utc) >= '2024-03-10 12:00' from predictions") == [(True,)]
    for name, refreshed in rows_by_table(home, columns)[1].items():
        if name in SCORED_AGAIN | REDEFINED:
            assert refreshed, name
        else:
            assert refreshed == rows[name], name
