"""What runs unattended: a sensor on the source of the flights, and a monthly retraining."""

from datetime import UTC, datetime

import dagster as dg

from knockon.assets.resources import Training, Workspace
from knockon.dagster_project import jobs
from knockon.dagster_project.recovery import close_killed_runs
from knockon.dagster_project.run_outcome import PARTITION_TAG
from knockon.errors import UserError
from knockon.months import as_ranges, shift
from knockon.schema import FEATURES
from knockon.sources.watching import OLDER_MONTHS_PER_LOOK, Look, look_at_bts, look_in_folder, recent_months
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.training.split import TRAINING_MONTHS, stored_days

RETRAINING_DAY = 20


def sensor(home: Home) -> dg.SensorDefinition:
    if home.default_source:
        seconds, watches = 300, f"Every 5 minutes, looks for new or changed files under {home.default_source}."
    else:
        seconds = 3600
        watches = (
            f"Every hour, asks BTS about the last {len(recent_months(home))} months (on {_today()} that was "
            f"{as_ranges(recent_months(home))}), and about {OLDER_MONTHS_PER_LOOK} older downloaded months in turn."
        )
    description = (
        f"{watches} Runs `refresh` for each month that is new or revised, which ingests it and scores it with the "
        "models in service. A month that failed is tried again once a day."
    )

    @dg.sensor(job=jobs.refresh, minimum_interval_seconds=seconds, description=description)
    def published_months(context: dg.SensorEvaluationContext, workspace: Workspace) -> dg.SensorResult:
        home, source, turn = workspace.home, workspace.source, int(context.cursor or 0)
        close_killed_runs(home, context.instance)
        look = look_in_folder(home, source) if source else look_at_bts(home, turn)
        requests, notes = _requests(context.instance, home, look)
        if requests:
            months = sorted(str(request.partition_key) for request in requests)
            context.log.info(" ".join([f"Refreshing {as_ranges(months)}.", *notes, *look.notes]))
        is_all_seen = all(note.startswith("Waiting") for note in look.notes)
        summary = " ".join([*(notes or (["Nothing new."] if is_all_seen else [])), *look.notes])
        return dg.SensorResult(requests, skip_reason=None if requests else summary, cursor=str(turn + 1))

    return published_months


def _requests(instance: dg.DagsterInstance, home: Home, look: Look) -> tuple[list[dg.RunRequest], list[str]]:
    """The runs to launch, newest month first, and what to say of the months that must wait."""
    requests, notes, finished = [], [], PartitionSet.of(home, FEATURES).months
    for month, edition in sorted(look.editions.items(), reverse=True):
        runs = instance.get_runs(dg.RunsFilter(job_name=jobs.refresh.name, tags={PARTITION_TAG: month}), limit=1)
        key = f"{month} {_today()} {edition}"
        if runs and not runs[0].is_finished:
            notes.append(f"{month} is being refreshed by run {runs[0].run_id[:8]}.")
        elif month in look.changed or month not in finished or (runs and not runs[0].is_success):
            if not instance.get_runs(dg.RunsFilter(tags={"dagster/run_key": key}), limit=1):
                requests.append(dg.RunRequest(run_key=key, partition_key=month))
            else:
                state = f"failed in run {runs[0].run_id[:8]}" if runs and not runs[0].is_success else "was tried today"
                notes.append(f"{month} {state}, and is tried again tomorrow, or when its files change.")
    return requests, notes


def _today() -> str:
    return str(datetime.now(UTC).date())


def schedule(home: Home) -> dg.ScheduleDefinition:
    today, stored = datetime.now(UTC).date(), PartitionSet.of(home, FEATURES).months
    next_month = shift(f"{today:%Y-%m}", int(today.day >= RETRAINING_DAY))
    held = as_ranges([month for month in stored if month > shift(stored[-1], -TRAINING_MONTHS)]) or "none"
    description = (
        f"On the {RETRAINING_DAY}th of each month at 03:00 UTC, trains every model on the last {TRAINING_MONTHS} "
        f"stored months. On {today} those were {held}, and the next run was due on {next_month}-{RETRAINING_DAY}. A "
        "new version that is no worse scores the days after its data."
    )

    @dg.schedule(
        job=jobs.retrain, cron_schedule=f"0 3 {RETRAINING_DAY} * *", execution_timezone="UTC", description=description
    )
    def monthly_retraining(
        context: dg.ScheduleEvaluationContext, workspace: Workspace
    ) -> dg.RunRequest | dg.SkipReason:
        home = workspace.home
        months = PartitionSet.of(home, FEATURES).months
        if not months:
            return dg.SkipReason("There are no flights to train on yet.")
        last_day = stored_days(home, months[-1], months[-1])[-1]
        try:
            split = Training(validate_until=str(last_day)).split(home)
        except UserError as error:
            return dg.SkipReason(f"Nothing is trained: {error}.")
        context.log.info(f"Will {split}.")
        config = {"first_month": f"{split.first_day:%Y-%m}", "last_month": months[-1]}
        config |= {"train_until": str(split.train_until), "validate_until": str(split.validate_until)}
        return dg.RunRequest(run_config={"resources": {"training": {"config": config}}})

    return monthly_retraining
