"""Steps on Celery workers. This needs the extra `cluster`, and is imported only where the settings ask for it."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import dagster as dg
from celery import Celery
from dagster_celery.core_execution_loop import core_celery_execution_loop
from dagster_celery.executor import CeleryExecutor, _submit_task
from dagster_celery.make_app import make_app
from dagster_celery.tasks import create_task
from kombu.exceptions import OperationalError

from knockon.errors import UserError
from knockon.progress import log
from knockon.storage.settings import QUEUES, Cluster

MOST_ATTEMPTS = 3
CELERY = {
    "task_track_started": True,
    "task_acks_late": True,  # so that a busy worker holds no second step
    "worker_max_tasks_per_child": 1,  # frees a step's memory, and keeps torch and XGBoost apart
    "worker_redirect_stdouts": False,
    # After this long, Redis would hand a step that is merely slow to a second worker. Lost steps are found below.
    "broker_transport_options": {"visibility_timeout": 30 * 86_400, "max_retries": 3},
}


@dataclass
class _WatchedResult:
    """A step's result, as dagster-celery polls it. If the step's worker stops answering, the step is sent again."""

    submit: Callable[[], Any]
    step: str
    queue: str
    lost_after_seconds: float
    attempts: int = 1
    is_cancelled: bool = False
    last_answer_at: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        self.result = self.submit()

    def revoke(self) -> None:
        """The run is being cancelled. Celery's own `revoke` would let a step that has started run to its end."""
        self.is_cancelled = True
        self.result.revoke(terminate=True, signal="SIGKILL")
        # A step that waits in its queue, or whose worker is gone, would never answer.
        self.result.backend.mark_as_revoked(self.result.id)

    def ready(self) -> bool:
        if self.is_cancelled:
            return bool(self.result.ready())
        silence = time.monotonic() - self.last_answer_at
        if silence > self.lost_after_seconds / 2 and not self._is_lost():
            self.last_answer_at = time.monotonic()
        elif silence > self.lost_after_seconds:
            if self.attempts == MOST_ATTEMPTS:
                raise UserError(f"the step {self.step} lost its worker {MOST_ATTEMPTS} times: is it short of memory?")
            log(f"The worker of the step {self.step} has stopped answering, so the step is sent again")
            self.result.revoke()
            self.result, self.attempts, self.last_answer_at = self.submit(), self.attempts + 1, time.monotonic()
        return bool(self.result.ready())

    def _is_lost(self) -> bool:
        """No worker holds the step, and it is not waiting in its queue either."""
        app, has_started = self.result.app, self.result.state == "STARTED"
        with app.connection() as connection:
            if not has_started and connection.default_channel.queue_declare(self.queue).message_count:
                return False
        answers = app.control.inspect().query_task(self.result.id)
        return not any((answers or {}).values()) and not self.result.ready()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.result, name)


class _Executor(CeleryExecutor):
    def __init__(self, cluster: Cluster) -> None:
        retries = CeleryExecutor.for_cli().retries
        super().__init__(retries, cluster.redis_url, cluster.redis_url, config_source=CELERY)
        self.lost_after_seconds = cluster.lost_after_seconds

    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        def submit(app: Celery, context: Any, step: Any, queue: str, *rest: Any) -> _WatchedResult:
            if queue == QUEUES["gpu"] and not any(queue in queues for queues in _queues_by_worker(app)):
                log(f"No worker takes the queue gpu, so the step {step.key} goes to an ordinary one")
                queue = QUEUES["cpu"]
            send = partial(_submit_task, app, context, step, queue, *rest)
            return _WatchedResult(send, step.key, queue, self.lost_after_seconds)

        yield from core_celery_execution_loop(plan_context, execution_plan, submit)


def executor(cluster: Cluster) -> dg.ExecutorDefinition:
    return dg.ExecutorDefinition(
        "celery", None, dg.multiple_process_executor_requirements(), lambda _: _Executor(cluster)
    )


def _app(cluster: Cluster) -> Celery:
    app = make_app(_Executor(cluster).app_args())
    try:
        with app.connection() as connection:
            connection.ensure_connection(max_retries=1, interval_start=0.2)
    except OperationalError as error:
        raise UserError(f"Redis does not answer at cluster.redis_url: {error}") from error
    return app


def _queues_by_worker(app: Celery) -> list[set[str]]:
    listening = app.control.inspect(timeout=2).active_queues() or {}
    return [{queue["name"] for queue in served} for served in listening.values()]


def count_workers(cluster: Cluster) -> int:
    """Refuses a run whose steps would wait for ever."""
    with _app(cluster) as app:
        workers = _queues_by_worker(app)
    if not any(QUEUES["cpu"] in queues for queues in workers):
        raise UserError("no worker takes the queue cpu: start one with `knockon worker`")
    return len(workers)


def work(cluster: Cluster, queues: list[str], name: str) -> None:
    """Take one step at a time, since a step uses all of a machine's cores."""
    app = _app(cluster)
    create_task(app)
    app.worker_main(
        ["worker", "--concurrency=1", f"--queues={','.join(queues)}", f"--hostname={name}", "--loglevel=INFO"]
    )
