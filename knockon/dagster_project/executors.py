"""The executors. Each one shows that its run is alive, and tells the webhook how the run went."""

import sys
from collections.abc import Iterator
from typing import Any

import dagster as dg

from knockon.dagster_project.instance import LOCATION
from knockon.dagster_project.run_outcome import cause_of, months_of, new_warnings
from knockon.dagster_project.webhook import notify
from knockon.storage.home import Home

# torch and XGBoost cannot share a process on macOS, so every job that has a model in it gives each step its own.
# On Linux they are forked from one that has done the imports, which saves seconds a step. Forking is unsafe on macOS.
_FORKED = {"forkserver": {"preload_modules": [LOCATION, "dagster._core.storage.event_log", "dagster_duckdb", "pandas"]}}
PROCESS_PER_STEP = dg.multiprocess_executor.configured(
    {"max_concurrent": 1, "start_method": _FORKED if sys.platform == "linux" else {"spawn": {}}}
)


def watched(base: dg.ExecutorDefinition, home: Home) -> dg.ExecutorDefinition:
    create: Any = base.executor_creation_fn
    schema: Any = base.config_schema
    return dg.ExecutorDefinition(
        base.name, schema, base.get_requirements, lambda context: _Watched(create(context), home)
    )


class _Watched(dg.Executor):
    def __init__(self, inner: dg.Executor, home: Home) -> None:
        self.inner, self.home = inner, home

    def __getattr__(self, name: str) -> Any:
        """Celery's loop asks the run's executor, which is this one, for its settings."""
        return getattr(self.inner, name)

    @property
    def retries(self) -> Any:
        return self.inner.retries

    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        run, events = plan_context.dagster_run, []
        labels = run.job_name, months_of(run), run.run_id
        # The system frees the lock when this process dies, which is how recovery.py finds a killed run.
        with self.home.lock(f"run-{run.run_id}"):
            try:
                for event in self.inner.execute(plan_context, execution_plan):
                    events.append(event)
                    yield event
            except Exception as error:
                if not isinstance(error, dg.DagsterExecutionInterruptedError):
                    notify(self.home, "failure", [cause_of(events) or str(error)], *labels)
                raise
            notify(self.home, "warning", new_warnings(events), *labels)
            if cause := cause_of(events):
                notify(self.home, "failure", [cause], *labels)
                # The run's page opens at the end of its log, below all the steps that could not start.
                raise dg.Failure(cause)
