"""A killed run would stay "started" for ever, block its month, and hold one of the queue's slots."""

import time
from datetime import UTC, datetime, timedelta

import dagster as dg
from filelock import Timeout

from knockon.dagster_project import jobs
from knockon.dagster_project.run_outcome import PARTITION_TAG, months_of
from knockon.dagster_project.webhook import notify
from knockon.storage.home import Home

KILLED_TAG = "knockon/killed"  # its value is the run's id, because a re-execution copies its parent's tags
ATTEMPT_TAG = "knockon/attempt"
AUTOMATION_TAGS = {"dagster/sensor_name", "dagster/schedule_name"}
MOST_ATTEMPTS = 3  # a run that takes the machine down each time must not do so for ever
SECOND_LOOK_SECONDS = 3  # a live run is without its lock for a moment as it starts and as it ends
CAUSE = "The process of this run was killed, or its machine went down."


def close_killed_runs(home: Home, instance: dg.DagsterInstance) -> None:
    if suspects := _without_a_process(home, instance):
        time.sleep(SECOND_LOOK_SECONDS)
    with home.lock("recovery"):
        second_look = _without_a_process(home, instance) if suspects else {}
        for run in (run for id, run in second_look.items() if id in suspects):
            if run.status == dg.DagsterRunStatus.CANCELING:
                instance.report_run_canceled(run, CAUSE)
            else:
                instance.report_run_failed(run, CAUSE)
        # If the UI outlives a run's process, Dagster fails the run itself, so these are not only those just closed.
        killed = [run for run in _recent_failures(instance) if not _is_marked(run) and _has_no_cause(instance, run)]
        for run in killed:
            instance.add_run_tags(run.run_id, {KILLED_TAG: run.run_id})
    for run in killed:
        notify(home, "failure", [CAUSE], run.job_name, months_of(run), run.run_id)


def _recent_failures(instance: dg.DagsterInstance) -> list[dg.DagsterRun]:
    recent = dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE], updated_after=datetime.now(UTC) - timedelta(7))
    return [run for run in instance.get_runs(recent) if jobs.is_own(run.job_name)]


def _is_marked(run: dg.DagsterRun) -> bool:
    return run.tags.get(KILLED_TAG) == run.run_id


def _has_no_cause(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    """A run that fails by itself reports an error or a failed step."""
    entries = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.RUN_FAILURE)
    failures = [entry.get_dagster_event().event_specific_data for entry in entries]
    return not any(getattr(each, name, None) for each in failures for name in ("error", "first_step_failure_event"))


def _without_a_process(home: Home, instance: dg.DagsterInstance) -> dict[str, dg.DagsterRun]:
    """Only knockon's own jobs are sure to have an executor that takes the lock."""
    found = {}
    for run in instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING])):
        if jobs.is_own(run.job_name):
            try:
                with home.lock(f"run-{run.run_id}").acquire(blocking=False):
                    found[run.run_id] = run
            except Timeout:
                continue
    return found


def sensor(home: Home) -> dg.SensorDefinition:
    @dg.sensor(
        jobs=[jobs.refresh, jobs.retrain],
        minimum_interval_seconds=30,
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Every 30 seconds, marks a run whose process has died as failed. If the sensor or the schedule had "
        f"launched it within the last week, it is launched again, up to {MOST_ATTEMPTS} attempts in all.",
    )
    def killed_runs(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        close_killed_runs(home, context.instance)
        requests = [
            _next_attempt(run)
            for run in _recent_failures(context.instance)
            if _is_worth_another_attempt(context.instance, run)
        ]
        return dg.SensorResult(requests, skip_reason=None if requests else "No killed run is waiting for a retry.")

    return killed_runs


def _is_worth_another_attempt(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    """Not if a later run has taken up the same work."""
    if not _is_marked(run) or AUTOMATION_TAGS.isdisjoint(run.tags):
        return False
    if run.job_name not in (jobs.refresh.name, jobs.retrain.name) or _attempt_of(run) >= MOST_ATTEMPTS:
        return False
    month = {tag: value for tag, value in run.tags.items() if tag == PARTITION_TAG}
    return instance.get_runs(dg.RunsFilter(job_name=run.job_name, tags=month), limit=1)[0].run_id == run.run_id


def _attempt_of(run: dg.DagsterRun) -> int:
    return int(run.tags.get(ATTEMPT_TAG, 1))


def _next_attempt(run: dg.DagsterRun) -> dg.RunRequest:
    return dg.RunRequest(
        run_key=run.run_id,
        job_name=run.job_name,
        run_config=run.run_config,
        partition_key=run.tags.get(PARTITION_TAG),
        tags={ATTEMPT_TAG: str(_attempt_of(run) + 1)},
    )
