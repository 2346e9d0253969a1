"""A real `knockon ui`, driven through the GraphQL calls that its pages make."""

from contextlib import contextmanager, suppress

import requests

from knockon.dagster_project.instance import LOCATION
from knockon.dagster_project.run_outcome import month_tags
from tests.processes import free_port, running, wait_for
from tests.support import KNOCKON

REPOSITORY = {"repositoryLocationName": LOCATION, "repositoryName": "__repository__"}
LAUNCHED = "{__typename ... on LaunchRunSuccess {run {id}} ... on PythonError {message}}"


class Ui:
    def __init__(self, home, port, process):
        self.home, self.process, self.url = home, process, f"http://127.0.0.1:{port}"

    def ask(self, query, **variables):
        answer = requests.post(f"{self.url}/graphql", json={"query": query, "variables": variables}, timeout=120).json()
        assert "errors" not in answer, answer
        [value] = answer["data"].values()
        return value

    def has_loaded(self):
        with suppress(requests.ConnectionError):
            return bool(self.ask("{assetNodes {id}}"))

    def launch(self, job, months=(), config=None, **selection):
        parameters = {
            "selector": REPOSITORY | {"jobName": job} | selection,
            "runConfigData": {"resources": {"workspace": {"config": config or {}}}},
            "executionMetadata": {"tags": _pairs(month_tags(months) if months else {})},
        }
        query = f"mutation ($p: ExecutionParams!) {{launchRun(executionParams: $p) {LAUNCHED}}}"
        return self.finished(_id_of(self.ask(query, p=parameters)))

    def execute_again(self, run, strategy):
        query = f"mutation ($p: ReexecutionParams) {{launchRunReexecution(reexecutionParams: $p) {LAUNCHED}}}"
        return self.finished(_id_of(self.ask(query, p={"parentRunId": run["id"], "strategy": strategy})))

    def runs(self, **wanted):
        """The newest comes first."""
        fields = "id status jobName tags {key value} repositoryOrigin {repositoryLocationName}"
        query = f"query ($f: RunsFilter) {{runsOrError(filter: $f) {{... on Runs {{results {{{fields}}}}}}}}}"
        runs = self.ask(query, f=wanted)["results"]
        return [run | {"tags": {tag["key"]: tag["value"] for tag in run["tags"]}} for run in runs]

    def finished(self, run_id):
        return wait_for(lambda: self.runs(runIds=[run_id], statuses=["SUCCESS", "FAILURE", "CANCELED"]), pause=1)[0]

    def messages(self, run):
        fields = "... on MessageEvent {message} ... on RunFailureEvent {error {message}}"
        events = f"... on EventConnection {{events {{{fields}}}}}"
        query = f"query ($id: ID!) {{logsForRun(runId: $id, limit: 1000) {{{events}}}}}"
        return [(each.get("error") or each)["message"] for each in self.ask(query, id=run["id"])["events"]]

    def row_counts(self, asset):
        """By materialised month, the count that its page shows."""
        fields = "partition metadataEntries {label ... on IntMetadataEntry {intValue}}"
        events = self._node(asset, f"assetMaterializations {{{fields}}}")
        return {
            event["partition"]: entry["intValue"]
            for event in reversed(events)
            for entry in event["metadataEntries"]
            if entry["label"] == "dagster/partition_row_count"
        }

    def check_states(self, asset):
        """What the page of its one check shows: by state, the first and last month of each stretch that has any."""
        ranges = "... on AssetCheckTimePartitionStatuses {ranges {status startKey endKey}}"
        [check] = self._node(
            asset, f"assetChecksOrError {{... on AssetChecks {{checks {{partitionStatuses {{{ranges}}}}}}}}}"
        )["checks"]
        return {each["status"]: (each["startKey"], each["endKey"]) for each in check["partitionStatuses"]["ranges"]}

    def start_sensor(self, name):
        query = "mutation ($s: SensorSelector!) {startSensor(sensorSelector: $s) {__typename}}"
        assert self.ask(query, s=REPOSITORY | {"sensorName": name}) == {"__typename": "Sensor"}

    def _node(self, asset, field):
        query = f'{{assetNodeOrError(assetKey: {{path: ["{asset}"]}}) {{... on AssetNode {{value: {field}}}}}}}'
        return self.ask(query)["value"]


def _pairs(tags):
    return [{"key": key, "value": value} for key, value in tags.items()]


def _id_of(launched):
    assert launched["__typename"] == "LaunchRunSuccess", launched
    return launched["run"]["id"]


@contextmanager
def serving_ui(home, *options):
    port = free_port()
    command = [*KNOCKON, "ui", "--port", str(port), "--home", home.root, *options]
    with running(command, home.root.with_suffix(".log"), "Serving dagster-webserver") as process:
        ui = Ui(home, port, process)
        try:
            wait_for(ui.has_loaded, pause=1)
            yield ui
        finally:
            process.terminate()
            process.wait(60)
