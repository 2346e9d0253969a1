"""What a run was about and how it went, from its tags and its events."""

from collections import Counter
from collections.abc import Sequence

import dagster as dg

from knockon.months import month_range

PARTITION_TAG = "dagster/partition"
RANGE_TAGS = "dagster/asset_partition_range_start", "dagster/asset_partition_range_end"
INTERRUPTIONS = ("DagsterExecutionInterruptedError", "KeyboardInterrupt")


def month_tags(months: Sequence[str]) -> dict[str, str]:
    if len(months) == 1:
        return {PARTITION_TAG: months[0]}
    return dict(zip(RANGE_TAGS, (months[0], months[-1]), strict=True))


def months_of(run: dg.DagsterRun) -> list[str]:
    first, last = (run.tags.get(tag) or run.tags.get(PARTITION_TAG) for tag in RANGE_TAGS)
    return month_range(first, last) if first and last else []


def cause_of(events: Sequence[dg.DagsterEvent]) -> str:
    """Why the first step failed, in one line. Empty if none did, or if it was only interrupted."""
    for event in events:
        if event.is_step_failure and (error := event.step_failure_data.error):
            if (failure := event.step_failure_data.user_failure_data) and failure.description:
                return failure.description
            while error.cause:
                error = error.cause
            if error.cls_name not in INTERRUPTIONS:
                return f"the step {event.step_key} failed: {error.message.strip().splitlines()[0]}"
    return ""


def new_warnings(events: Sequence[dg.DagsterEvent]) -> list[str]:
    """Those of the months that the run rebuilt, so that a daily refresh does not repeat them."""
    checks = [data for event in events if isinstance(data := event.event_specific_data, dg.AssetCheckEvaluation)]
    return [
        f"{check.partition}: {check.description}"
        for check in checks
        if not (check.passed or check.blocking) and "is_new" in check.metadata and check.metadata["is_new"].value
    ]


def changed_rows(events: Sequence[dg.DagsterEvent]) -> Counter[tuple[str, str]]:
    """By table, and by added, changed or removed."""
    counts: Counter[tuple[str, str]] = Counter()
    for event in events:
        if event.is_step_materialization:
            stored = event.step_materialization_data.materialization
            for name, count in stored.metadata.items():
                if name.startswith("rows_") and isinstance(count.value, int):
                    counts[stored.asset_key.to_user_string(), name.removeprefix("rows_")] += count.value
    return counts
