"""What a run can be told, and the partitions and bookkeeping that all assets share."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import Field

from knockon.assets.modelling.split import Split, choose_split, parse_day, stored_days
from knockon.assets.months import FIRST_MONTH, shift
from knockon.assets.schema import FEATURES, Table
from knockon.assets.settings import QUEUES
from knockon.assets.storage.engine import connect
from knockon.assets.storage.home import SIMULATED_NOTICE, Home
from knockon.assets.storage.partitions import Slice
from knockon.errors import UserError
from knockon.progress import say, track

# Backfill policies and open-ended partition mappings are in beta; every process would say so a dozen times.
warnings.filterwarnings("ignore", category=dg.BetaWarning)

Results = Iterator[dg.MaterializeResult[Any] | dg.AssetCheckResult]
ON_GPU = {"dagster-celery/queue": QUEUES["gpu"]}
TRAINING_MONTHS = 12
MONTHS_AT_ONCE = 2  # of a data table, since one alone leaves a core idle at times
MONTHS = dg.MonthlyPartitionsDefinition(FIRST_MONTH, fmt="%Y-%m", end_offset=1)
# A range of months is one run, so a station-year is read once and a backfill pays for one set of processes.
BY_MONTH: dict[str, Any] = {"partitions_def": MONTHS, "backfill_policy": dg.BackfillPolicy.single_run()}


class Workspace(dg.ConfigurableResource[Any]):
    """Where a run works, and where its files come from."""

    home_path: str = Field(default="", description="The home; by default KNOCKON_HOME, or ./knockon-data")
    source_path: str = Field(default="", description="Find files under this folder; by default they are downloaded")
    replace: bool = Field(default=False, description="Let these files replace a stored month that has more rows")

    @property
    def home(self) -> Home:
        return Home.at(self.home_path)

    @property
    def source(self) -> Path | None:
        return Path(self.source_path) if self.source_path else self.home.default_source


class Training(dg.ConfigurableResource[Any]):
    """Which days a model learns from. What is left blank is chosen from the stored flights."""

    first_month: str = Field(default="", description="YYYY-MM; by default a year before the last")
    last_month: str = Field(default="", description="YYYY-MM; by default the last one stored")
    train_until: str = Field(default="", description="Last training day, YYYY-MM-DD")
    validate_until: str = Field(default="", description="Last validation day; later days are scored")

    def split(self, home: Home) -> Split:
        stored = Slice.of(home, FEATURES).months
        if not stored:
            raise UserError("there are no flights to train on")
        last = self.last_month or stored[-1]
        days = stored_days(home, self.first_month or shift(last, 1 - TRAINING_MONTHS), last)
        return choose_split(days, parse_day(self.train_until), parse_day(self.validate_until))


def trailing(asset: str, months_back: int) -> dg.AssetDep:
    window = dg.TimeWindowPartitionMapping(start_offset=-months_back, allow_nonexistent_upstream_partitions=True)
    return dg.AssetDep(asset, partition_mapping=window if months_back else None)


def declared(table: Table) -> dict[str, Any]:
    """An asset's description and column schema, from its table's declaration."""
    columns = [dg.TableColumn(column.name, column.type, column.comment) for column in table.published]
    return {"description": table.meaning, "metadata": {"dagster/column_schema": dg.TableSchema(columns)}}


def build_each(
    home: Home, table: Table, months: list[str], build: Callable[[str], bool], at_once: int = 1
) -> list[str]:
    """Build the months that are out of date, and return them."""
    rebuilt = []
    with ThreadPoolExecutor(at_once) as pool:
        outcomes = pool.map(build, months) if at_once > 1 else map(build, months)
        for is_new, month in zip(track(outcomes, f"Building {table.name}", len(months)), months, strict=True):
            if is_new:
                rebuilt.append(month)
                say(f"{table.name} {month}: {Slice.trailing(home, table, month).rows:,} rows")
    return rebuilt


def marked(home: Home, metadata: dict[str, Any]) -> dict[str, Any]:
    return metadata | ({"note": SIMULATED_NOTICE} if home.is_simulated else {})


def counted(home: Home, table: Table, months: list[str], rebuilt: list[str]) -> dict[str, Any]:
    rows = {month: Slice.trailing(home, table, month).rows for month in months}
    counts: dict[str, Any] = {"dagster/row_count": Slice.of(home, table).rows, "rows_by_month": rows}
    if len(months) == 1:
        counts["dagster/partition_row_count"] = rows[months[0]]
    return marked(home, counts | {"rebuilt": ", ".join(rebuilt) or "nothing: already up to date"})


def selected(context: dg.AssetExecutionContext, tables: Sequence[Table]) -> list[Table]:
    """Some tables are made together, but a run may ask for any of them."""
    return [table for table in tables if dg.AssetKey(table.name) in context.selected_asset_keys]


def whole_tables(context: dg.AssetExecutionContext, home: Home, tables: Sequence[Table]) -> Results:
    for table in selected(context, tables):
        metadata = marked(home, {"dagster/row_count": Slice.of(home, table).rows})
        yield dg.MaterializeResult(asset_key=table.name, metadata=metadata)


def warnings_in(home: Home, table: Table, check: str, months: list[str]) -> dg.AssetCheckResult:
    """A check that fails, without stopping the run, if these months of the table hold a message."""
    with connect(home) as db:
        rows = Slice.of(home, table, months[0], months[-1]).select
        found = db.execute(f"select month || ': ' || message from ({rows}) where message is not null").fetchall()
    return dg.AssetCheckResult(
        passed=not found,
        asset_key=table.name,
        check_name=check,
        severity=dg.AssetCheckSeverity.WARN,
        description="; ".join(line for (line,) in found) or None,
    )
