import os
import signal
import socket
import subprocess
import time
from contextlib import suppress
from datetime import date

import pytest
import requests

from knockon.dagster_project.definitions import defs
from tests.support import KNOCKON, copy_of, fingerprints, knockon, make_home, published

QUICK = (
    "[default]\ntrees = 20\nepochs = 1\n[two_stage]\ntuning_trials = 1\ntuning_rows = "
    "2000\n[tft_dcp]\nepochs = 2\nhidden_size = 32\n"
)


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
