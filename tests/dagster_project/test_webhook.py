import pytest

from knockon.dagster_project import launch
from knockon.dagster_project.webhook import notify
from knockon.errors import UserError
from tests.support import SMALL_MONTHS, knockon, make_home, revise

FEBRUARY, MARCH = SMALL_MONTHS


@pytest.fixture
def hooked(home, server):
    return make_home(home.root, f'webhook_url = "{server.url}/hook/secret"')


@pytest.mark.slow
def test_a_run_sends_its_failure_and_each_new_warning_once(hooked, source, server):
    revise(source, MARCH, lambda rows: [row for row in rows if row["DayofMonth"] != "4"])
    launch.ingest(hooked, SMALL_MONTHS, source)
    launch.ingest(hooked, SMALL_MONTHS, source)
    revise(source, MARCH, lambda rows: [row | {"CRSArrTime": "1201"} for row in rows])
    with pytest.raises(UserError):
        launch.ingest(hooked, [MARCH], source)
    warning, failure = server.posted
    assert warning["event"] == "warning"
    assert "month: 4, 14" in warning["text"]
    assert failure["months"] == [MARCH]
    assert failure["text"].startswith("knockon ingest 2024-03 failed: flights 2024-03 (simulated) failed its checks")


def test_a_command_that_fails_before_its_run_sends_that(hooked, server):
    assert knockon("score", "2020-01", "--home", hooked.root).returncode == 1
    assert [body["event"] for body in server.posted] == ["failure"]


def test_a_server_in_trouble_is_tried_again_and_its_address_stays_secret(hooked, server, capsys):
    server.faults["hook"] = [503]
    notify(hooked, "failure", ["<!channel>.csv"], "ingest")
    assert [body["text"] for body in server.posted] == ["knockon ingest failed: &lt;!channel&gt;.csv"]
    server.faults["hook"] = [403]
    notify(hooked, "failure", ["again"], "ingest")
    assert capsys.readouterr().err == "Warning: webhook_url did not take the message (HTTP 403)\n"
