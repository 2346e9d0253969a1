"""The Python API. Each method runs the code of the command that has its name."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

import duckdb
import pyarrow as pa
import pyarrow.parquet

from knockon.errors import UserError
from knockon.live.arguments import parse_time
from knockon.progress import log
from knockon.storage import home, user_queries, warehouse
from knockon.training.split import parse_day

if TYPE_CHECKING:
    from _typeshed import StrPath


class Frame(Protocol):
    """A pandas or Polars frame, an Arrow table, or anything else that Arrow can read."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


type Day = date | str
type Target = Literal["departure", "arrival", "cancellation"]
type Texts = str | Sequence[str]


class Home:
    """A data folder. Nothing here changes it, and nothing stays open, so each call sees the latest refresh."""

    def __init__(self, path: StrPath | None = None) -> None:
        self._home = home.Home.at(os.fspath(path or ""))
        if not self._home.root.is_dir():
            raise UserError(f"there is no home at {self._home.root}: build one with `knockon ingest`")
        if self._home.is_simulated:
            log(home.SIMULATED_NOTICE)

    def __repr__(self) -> str:
        return f"knockon.open({str(self.path)!r})"

    @property
    def path(self) -> Path:
        return self._home.root

    def sql(self, query: str, /, **frames: Frame) -> pa.Table:
        """Query the warehouse. Each keyword's frame is a table of that name."""
        with warehouse.read(self._home) as db:
            for name, frame in frames.items():
                db.register(name, _table(frame))
            try:
                result = user_queries.run(db, query)
                return pa.table({}) if result is None else result.to_arrow_table()
            except duckdb.ProgrammingError as error:
                raise UserError(str(error)) from None

    def forecast(
        self,
        schedule: Frame | StrPath,
        as_of: datetime | str = "now",
        *,
        result: Literal["flights", "outlook", "swaps", "misses"] = "flights",
        source: StrPath | None = None,
        fetch_weather: bool = False,
        delay: Texts = (),
        hold: Texts = (),
        ground_stop: Texts = (),
        cancel: Texts = (),
        swap: Texts = (),
        limits: Frame | StrPath | None = None,
    ) -> pa.Table:
        """Forecast each flight that has not arrived. A time with no zone is in UTC. Notes go to standard error."""
        if result not in ("flights", "outlook", "swaps", "misses"):
            raise UserError(f"there is no result {result!r}; the results are flights, outlook, swaps and misses")
        if (result == "misses") != (limits is not None):
            raise UserError('give limits and result="misses" together')
        moment = parse_time(str(as_of))
        what_ifs = [
            [each] if isinstance(each, str) else list(each) for each in (delay, hold, ground_stop, cancel, swap)
        ]
        with _as_file(schedule, "schedule") as file, _as_file(limits, "limits") as limits_file:
            weather = _path(source) if source else None
            job = self.path, result, moment, what_ifs, file, weather, fetch_weather, limits_file
            rows, notes = _in_own_process(job)
        _log_notes(notes)
        return rows

    def training_set(
        self,
        first_day: Day,
        last_day: Day,
        *,
        target: Target = "departure",
        horizons_min: int | Sequence[int] = (),
        with_swapped: bool = False,
        share: float = 1.0,
    ) -> pa.Table:
        """Point-in-time inputs with their labels, for each flight and horizon. `input_names` tells them apart."""
        from knockon.training.training_set import training_set

        first, last = _day(first_day), _day(last_day)
        if not (first and last):
            raise UserError("give the first day and the last")
        horizons = list(horizons_min) if isinstance(horizons_min, Sequence) else [horizons_min]
        return training_set(self._home, (first, last), target, horizons, with_swapped, share)

    def input_names(self, target: Target = "departure") -> list[str]:
        """The columns of `training_set` that a model may read."""
        from knockon.training.training_set import input_names

        return input_names(target)

    def evaluate(
        self,
        predictions: Frame | StrPath | None = None,
        *,
        first_day: Day | None = None,
        last_day: Day | None = None,
        listed_only: bool = False,
    ) -> pa.Table:
        """Score forecasts beside the stored ones, with intervals and paired tests."""
        from knockon.sources.forecast_files import read_forecasts
        from knockon.training.evaluate import evaluate

        given = None
        if predictions is not None:
            is_path = isinstance(predictions, str | os.PathLike)
            given = read_forecasts(self._home, _path(predictions) if is_path else _table(predictions))
        evaluation = evaluate(self._home, given, _day(first_day), _day(last_day), listed_only)
        _log_notes(evaluation.notes)
        return evaluation.figures


def _log_notes(notes: list[str]) -> None:
    for note in notes:
        log(f"Note: {note}")


def _day(day: Day | None) -> date | None:
    return day.date() if isinstance(day, datetime) else parse_day(str(day or ""))


def _path(path: Any) -> Path:
    return Path(path).expanduser()


def _table(frame: Any) -> pa.Table:
    if not hasattr(frame, "__arrow_c_stream__"):
        raise UserError(f"a {type(frame).__name__} is not a pandas, Polars or Arrow table")
    try:
        return pa.table(frame)
    except pa.ArrowException as error:
        raise UserError(f"the frame cannot be read: {error}") from error


@contextmanager
def _as_file(given: Frame | StrPath | None, name: str) -> Iterator[Path | None]:
    """A frame goes through the same reader as a file."""
    if given is None or isinstance(given, str | os.PathLike):
        yield None if given is None else _path(given)
        return
    with tempfile.TemporaryDirectory(prefix="knockon-") as folder:
        pyarrow.parquet.write_table(_table(given), path := Path(folder) / name)
        yield path


def _in_own_process(job: tuple[Any, ...]) -> tuple[pa.Table, list[str]]:
    """XGBoost crashes on macOS in a process that has torch, which the caller may import at any time.

    multiprocessing would run the caller's script again, unless that has a guard.
    """
    command = [sys.executable, "-P", "-m", "knockon.live.worker"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    done = subprocess.run(command, input=pickle.dumps(job), capture_output=True, env=environment, check=False)
    if done.returncode:
        raise RuntimeError(f"the forecast's process failed:\n{done.stderr.decode(errors='replace')}")
    if isinstance(answer := pickle.loads(done.stdout), UserError):
        raise answer
    return answer[0], answer[1]
