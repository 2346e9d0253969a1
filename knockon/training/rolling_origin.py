"""The model that a backtest gives each month: one whose data ends some months before it. None is put in service."""

from dataclasses import dataclass
from pathlib import Path

from knockon.errors import UserError
from knockon.months import as_ranges, shift
from knockon.schema import FEATURES
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.training.model_spec import Step
from knockon.training.registry import DEFAULT
from knockon.training.split import TRAINING_MONTHS, Split, choose_split, stored_days
from knockon.training.train import train_part, version_for
from knockon.training.versions import Version


@dataclass(frozen=True)
class BacktestVersion(Version):
    @property
    def folder(self) -> Path:
        return self.home.backtests / self.name


@dataclass(frozen=True)
class Origin:
    month: str
    lag_months: int
    split: Split
    version: Version

    @property
    def last_stored_month(self) -> str:
        return _last_stored_month(self.month, self.lag_months)

    def train(self, step: Step) -> None:
        home = self.version.home
        version = train_part(DEFAULT, step, self.version, self.split)
        if step is DEFAULT.steps[-1]:
            version.write_metadata(self.split, DEFAULT.settings(home), DEFAULT.earliest_cutoff(home, self.split))


def _last_stored_month(month: str, lag_months: int) -> str:
    return shift(month, -lag_months - 1)


def origins(home: Home, first: str, last: str, lag_months: int) -> list[Origin]:
    """One for each stored month of these. Its model learns from the last twelve months that were stored by then."""
    stored, found = PartitionSet.of(home, FEATURES).months, []
    if not (months := [month for month in stored if first <= month <= last]):
        raise UserError(f"{home.root} has no flights from {first} to {last}: run `knockon ingest` first")
    for month in months:
        until = _last_stored_month(month, lag_months)
        if not (known := [each for each in stored if each <= until]):
            raise UserError(
                f"with --lag-months {lag_months}, {month} needs flights from {until} or earlier, and the home has "
                f"{as_ranges(stored)}: ingest earlier months, start later, or lower the lag"
            )
        days = stored_days(home, shift(known[-1], 1 - TRAINING_MONTHS), known[-1])
        split = choose_split(days, validate_until=days[-1] if days else None)
        version = BacktestVersion(home, DEFAULT.name, version_for(home, DEFAULT, split).name)
        found.append(Origin(month, lag_months, split, version))
    return found
