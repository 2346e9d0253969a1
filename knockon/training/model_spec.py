"""What an entry in the registry says about a model, and what its functions are given."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa

from knockon.models.target import Target
from knockon.schema import PREDICTIONS, Table
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.training.split import Split, before_first_cutoff, data_end
from knockon.training.versions import Version


@dataclass(frozen=True)
class TrainingJob:
    home: Home
    version: Version
    target: Target
    split: Split


@dataclass(frozen=True)
class ScoringJob:
    home: Home
    version: Version
    target: Target
    month: str
    days: list[date]  # all in that month


@dataclass(frozen=True)
class Step:
    """A Dagster asset that trains one part of a model, in a process of its own."""

    asset: str
    description: str
    library: str
    part: str  # the name of its folder in a version
    title: str  # how the report names that part
    train: Callable[[TrainingJob, Path], None]  # writes the part's files into the given folder
    summarise: Callable[[Path], dict[str, Any]]  # reads from that folder what Dagster shows
    uses_gpu: bool = False
    # Whether this machine would train the part in that folder for longer than the one that trained it did.
    can_train_longer: Callable[[TrainingJob, Path], bool] | None = None


@dataclass(frozen=True)
class CaseIndex:
    """Past flights that a version must have encoded before it can forecast."""

    asset: str
    table: Table
    encode: Callable[[ScoringJob], pa.Table | None]  # one month's cases, or None if it has none


@dataclass(frozen=True)
class ModelSpec:
    name: str  # also that of its section in the settings
    title: str  # how the report names it, inside a sentence
    code_version: int  # raise it whenever a change of logic can change what is trained
    target: Target
    steps: tuple[Step, ...]  # in the order in which they must run
    # Yields batches of `predictions`, each followed by its rows of the extra tables.
    predict: Callable[[ScoringJob], Iterator[tuple[pa.Table, ...]]]
    scoring_inputs: Mapping[Table, int]  # the tables that `predict` reads, each with how many earlier months
    extra_tables: tuple[Table, ...] = ()
    case_index: CaseIndex | None = None
    other_targets: tuple[Target, ...] = ()  # those that it forecasts besides the one that its steps are given
    # Whether it keeps a model that has seen only the training days, for cutoffs that lie inside the validation days.
    has_holdout_model: bool = False

    @property
    def targets(self) -> tuple[Target, ...]:
        return self.target, *self.other_targets

    def learned_days(self, home: Home, split: Split) -> Split:
        return split if self.has_holdout_model else before_first_cutoff(home, split)

    def earliest_cutoff(self, home: Home, split: Split) -> datetime:
        """The first for which a version on this split has a model that knows nothing later."""
        return data_end(split.train_until if self.has_holdout_model else self.learned_days(home, split).validate_until)

    @property
    def tables(self) -> tuple[Table, ...]:
        return PREDICTIONS, *self.extra_tables

    def steps_before(self, step: Step) -> tuple[Step, ...]:
        return self.steps[: self.steps.index(step)]

    def settings(self, home: Home) -> Any:
        return getattr(home.settings, self.name)

    def input_hashes(self, home: Home, month: str) -> list[str]:
        return [
            PartitionSet.ending(home, table, month, back).output_hash for table, back in self.scoring_inputs.items()
        ]
