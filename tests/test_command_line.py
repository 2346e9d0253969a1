import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from datetime import date
from pathlib import Path

import pytest
import requests

from knockon.assets.schema.dictionary import data_dictionary
from knockon.assets.settings import Settings
from knockon.assets.storage.home import Home
from knockon.dagster_project.definitions import defs
from tests.support import KNOCKON, copy_of, fingerprints, flight, knockon, make_home, published, write_csv

CHECKOUT = Path(__file__).parents[1]
QUICK = (
    "[default]\ntrees = 20\nepochs = 1\n[two_stage]\ntuning_trials = 1\ntuning_rows = "
    "2000\n[tft_dcp]\nepochs = 2\nhidden_size = 32\n"
)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return Home.at(folder / "knockon-data"), knockon("demo", cwd=folder, KNOCKON_HOME="")


@pytest.mark.slow
def test_the_demo_forecasts_better_than_chance_and_says_that_it_is_simulated(demo):
    home, result = demo
    assert result.returncode == 0, result.stderr
    assert "Warning:" not in result.stderr
    assert "Split: train from 2024-02-01" in result.stderr
    assert str(home.warehouse) in result.stdout
    for output in (
        result.stdout,
        knockon("status", "--home", home.root).stdout,
        knockon("sql", "select 1", "--home", home.root).stderr,
    ):
        assert output.startswith("SIMULATED")
    query = "select min(value) from metrics where metric = 'auc' and slice = 'headline' and horizon_min = 15"
    assert published(home, query)[0][0] > 0.62
    assert published(home, "select count(*) > 20 from rotations where is_swapped") == [(True,)]


@pytest.mark.slow
def test_every_waiting_flight_after_validation_has_a_forecast_and_no_earlier_one_has(demo):
    home, _ = demo
    [about] = home.root.glob("models/two_stage/*/model.json")
    last_seen = json.loads(about.read_text())["split"]["validate_until"]
    [(expected,)] = published(home, f"select count(*) from features where flight_date > '{last_seen}'")
    query = (
        "select count(*), count(p_late), min(flight_date) - 1, count(absorb_score) > 0.9 * count(*) from predictions"
    )
    assert published(home, f"{query} where model = 'two_stage'") == [
        (expected, expected, date.fromisoformat(last_seen), True)
    ]
    formats = {path.suffix for path in home.root.glob("models/*/*/[a-z]*/*")}
    assert formats == {".json", ".cbm", ".ubj", ".npy", ".npz", ".parquet"}  # no pickle


@pytest.mark.slow
def test_an_event_from_the_ui_and_a_run_in_another_time_zone_give_the_same_forecasts(small_home, small_world, tmp_path):
    settings = (
        f'source = "{small_world}"\n{QUICK}[events.storm]\nfirst_day = 2024-03-05\nlast_day = '
        "2024-03-06\nhistory_months = 1\n"
    )
    by_event = make_home(tmp_path / "default-home", settings)
    assert defs().resolve_job_def("backfill_storm").execute_in_process().success
    assert published(by_event, "select min(flight_date) from predictions") == [(date(2024, 3, 4),)]

    by_run = make_home(copy_of(small_home, tmp_path / "run").root, settings)
    result = knockon(
        "run", "2024-02", "2024-03", "--validate-until", "2024-03-03", "--home", by_run.root, TZ="Pacific/Auckland"
    )
    assert result.returncode == 0, result.stderr
    assert fingerprints(by_run) == fingerprints(by_event)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ingest"], "Missing argument"),
        (["ingest", "2024-9"], "'2024-9' is not a month"),
        (["ingest", "2024-09", "2024-08"], "is before the first"),
        (["ingest", "1950-01"], "out of range"),
        (["ingest", "2024-09", "--source", "nowhere"], "does not exist"),
        (["ingest", "2024-08", "--source", "mine.csv"], "holds flights or weather for 2024-08"),
        (["run", "2024-09", "--source", "mine.csv"], "needs flights on at least 3 days"),
        (["run", "2024-09", "--source", "mine.csv", "--models", "best"], "there is no model 'best'"),
        (["run", "2024-09", "--source", "mine.csv", "--train-until", "5 Sept"], "is not a day"),
        (["backfill", "blizzard", "--source", "mine.csv"], "there is no event 'blizzard'"),
        (["sql", "select 1"], "there is no warehouse"),
        (["sql", "select 1", "--out", "rows.xlsx"], "must end in .csv or .parquet"),
        (["forecast", "mine.csv", "--as-of", "2024-09-03"], "is not a time"),
        (["forecast", "mine.csv", "--as-of", "2024-09-03T10:00"], "has no default model"),
        (["forecast", "mine.csv", "--as-of", "2024-09-03T10:00", "--out", "mine.csv"], "would overwrite"),
        (["restore", "default", "yesterday"], "there is no version"),
        (["status", "--home", "mine.csv"], "must be a folder"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_mistake_gets_one_clear_line(tmp_path, arguments, message):
    write_csv(tmp_path / "mine.csv", [flight()])
    result = knockon(*arguments, cwd=tmp_path)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    assert result.stderr.splitlines()[-1].startswith("Error: ")
    assert message in result.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("knockon.toml", "horizons_min = [0]", "horizons_min.0: Input should be greater than or equal to 1"),
        ("knockon.toml", "[two_stage]\ntrails = 3", "two_stage.trails"),
        ("knockon.toml", "horizons_min = [", "not valid UTF-8 TOML"),
        ("home.json", '{"format_version": 2}', "upgrade knockon"),
    ],
)
def test_a_fault_in_the_home_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    [line] = knockon("status", "--home", tmp_path).stderr.splitlines()
    assert message in line


def test_real_and_simulated_data_never_mix(small_home, tmp_path):
    source = write_csv(tmp_path / "mine.csv", [flight()])
    assert "never mixes" in knockon("ingest", "2024-09", "--source", source, "--home", small_home.root).stderr


def test_sql_prints_text_as_text_and_cannot_write(small_home):
    def sql(query):
        return knockon("sql", query, "--home", small_home.root)

    printed = sql("select '[bold]x[/bold]' || chr(27) as a, 8.9::float as a, now() is not null").stdout
    assert printed.splitlines()[-1].split() == ["[bold]x[/bold]", "8.9", "true"]
    assert "read-only" in sql("delete from flights").stderr
    assert sql("select nothing from flights").stderr.splitlines()[-1].startswith("Error: Binder Error")


def test_sql_writes_files_in_which_text_stays_text(small_home, tmp_path):
    query = """select '=1+1' as "a ""b", '-5' as number_as_text, -5 as number from range(2000)"""
    for name in ("rows.csv", "rows.parquet"):
        assert knockon("sql", query, "--out", tmp_path / name, "--home", small_home.root).returncode == 0
    assert (tmp_path / "rows.csv").read_text().splitlines() == [
        '"a ""b",number_as_text,number',
        *["'=1+1,-5,-5"] * 2000,
    ]
    assert published(small_home, f"select distinct #1 from '{tmp_path}/rows.parquet'") == [("=1+1",)]
    assert knockon("sql", "select error('no')", "--out", tmp_path / "rows.csv", "--home", small_home.root).returncode
    assert len((tmp_path / "rows.csv").read_text().splitlines()) == 2001


def test_the_quick_commands_do_not_load_dagster():
    script = (
        "import sys, knockon.dagster_project.cli; print({'dagster', 'pandas', 'sklearn', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_the_data_dictionary_is_current():
    assert (CHECKOUT / "docs/data-dictionary.md").read_text(encoding="utf-8") == data_dictionary(), "run `make docs`"


@pytest.mark.slow
def test_the_ui_shows_the_graph_and_launches_it(small_world, small_home, tmp_path):
    home = make_home(tmp_path / "home", f'source = "{small_world}"')
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def ask(query, until=lambda _: True):
        for _ in range(180):
            try:
                data = requests.post(f"http://127.0.0.1:{port}/graphql", json={"query": query}, timeout=60).json()[
                    "data"
                ]
                if until(data):
                    return data
            except requests.ConnectionError:
                pass
            time.sleep(1)
        raise TimeoutError(query)

    with subprocess.Popen([*KNOCKON, "ui", "--port", str(port), "--home", home.root], start_new_session=True) as ui:
        try:
            nodes = ask("{assetNodes {assetKey {path} repository {location {name}}}}", lambda data: data["assetNodes"])[
                "assetNodes"
            ]
            assert ["features"] in [node["assetKey"]["path"] for node in nodes]
            location = nodes[0]["repository"]["location"]["name"]
            tags = ",".join(
                f'{{key: "dagster/asset_partition_range_{end}", value: "{month}"}}'
                for end, month in (("start", "2024-02"), ("end", "2024-03"))
            )
            selector = f'{{repositoryLocationName: "{location}", repositoryName: "__repository__", jobName: "ingest"}}'
            ask(
                f"mutation {{launchRun(executionParams: {{selector: {selector}, executionMetadata: "
                f"{{tags: [{tags}]}}}}) {{__typename}}}}"
            )
            runs = ask(
                "{runsOrError {... on Runs {results {status}}}}",
                lambda data: "SUCCESS" in str(data) or "FAILURE" in str(data),
            )
            assert runs["runsOrError"]["results"] == [{"status": "SUCCESS"}]
        finally:
            ui.terminate()
            try:
                ui.wait(60)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(ui.pid, signal.SIGKILL)
    assert fingerprints(home) == fingerprints(small_home)


def test_the_settings_page_shows_the_true_defaults(tmp_path):
    (tmp_path / "knockon.toml").write_text(
        (CHECKOUT / "docs/settings.md").read_text().split("```")[1].removeprefix("toml")
    )
    assert Home.at(tmp_path).settings == Settings()
