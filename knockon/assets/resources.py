"""The configuration that a run can be given."""

from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import Field

from knockon.errors import UserError
from knockon.months import month_range, shift
from knockon.schema import FEATURES
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.storage.settings import QUEUES
from knockon.training import rolling_origin
from knockon.training.split import TRAINING_MONTHS, Split, choose_split, parse_day, stored_days

ON_GPU = {"dagster-celery/queue": QUEUES["gpu"]}  # the tags of a step that a cluster should run on a GPU worker


class Workspace(dg.ConfigurableResource[Any]):
    """Where a run works, and where its files come from."""

    home_path: str = Field(default="", description="The home; by default KNOCKON_HOME, or ./knockon-data")
    source_path: str = Field(default="", description="Find files under this folder; a relative path starts at the home")
    replace: bool = Field(
        default=False, description="Drop the months' stored flights, weather or TAFs, where the source has them"
    )

    @property
    def home(self) -> Home:
        return Home.at(self.home_path)

    @property
    def source(self) -> Path | None:
        return self.home.root / Path(self.source_path).expanduser() if self.source_path else self.home.default_source


class Training(dg.ConfigurableResource[Any]):
    """Which days a model learns from. What is left blank is chosen from the stored flights."""

    first_month: str = Field(default="", description="YYYY-MM; by default a year before the last")
    last_month: str = Field(default="", description="YYYY-MM; by default the last one stored")
    train_until: str = Field(default="", description="Last training day, YYYY-MM-DD")
    validate_until: str = Field(default="", description="Last validation day; later days are scored")

    def split(self, home: Home) -> Split:
        stored = PartitionSet.of(home, FEATURES).months
        if not stored:
            raise UserError("there are no flights to train on")
        last = self.last_month or stored[-1]
        days = stored_days(home, self.first_month or shift(last, 1 - TRAINING_MONTHS), last)
        return choose_split(days, parse_day(self.train_until), parse_day(self.validate_until))


class Backtest(dg.ConfigurableResource[Any]):
    """Which months a backtest replays, and how old their models are."""

    first_month: str = Field(default="", description="YYYY-MM; by default the last month")
    last_month: str = Field(default="", description="YYYY-MM; by default the last one stored")
    lag_months: int = Field(default=2, ge=0, description="Whole months between a model's data and its month")

    def origins(self, home: Home) -> list[rolling_origin.Origin]:
        if not (stored := PartitionSet.of(home, FEATURES).months):
            raise UserError(f"there are no flights in {home.root}: run `knockon ingest` first")
        last = self.last_month or stored[-1]
        months = month_range(self.first_month or last, last)
        return rolling_origin.origins(home, months[0], months[-1], self.lag_months)
