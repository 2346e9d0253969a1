"""Fill one model's share of a month of `predictions`, and of the tables that come with them."""

import pyarrow as pa
import pyarrow.compute as pc

from knockon.months import days_of
from knockon.schema import KEY
from knockon.storage.database import connect
from knockon.storage.files import digest
from knockon.storage.home import Home
from knockon.storage.partitions import Partition, PartitionSet
from knockon.training.model_spec import ModelSpec, ScoringJob
from knockon.training.versions import Version, days_by_version, versions_for


def score(home: Home, model: ModelSpec, month: str) -> bool:
    """Returns whether the month was scored again."""
    partitions = [Partition(home, table, month, model.name) for table in model.tables]
    with partitions[0].lock():
        if is_up_to_date(home, model, month):
            return False
        input_hash = _input_hash(home, model, month)
        jobs = [
            ScoringJob(home, version, model.target, month, days)
            for version, days in days_by_version(home, model.name, month).items()
        ]
        if not jobs and not partitions[0].path.exists():
            return False
        batches = [_to_store(batch, job.version) for job in jobs for batch in model.predict(job)]
        with connect(home) as db:
            for index, partition in enumerate(partitions):
                partition.write_tables(db, [batch[index] for batch in batches], input_hash)
    return True


def _to_store(batch: tuple[pa.Table, ...], version: Version) -> list[pa.Table]:
    """Without the forecasts that the version could make only with hindsight, and without what came with them."""
    forecasts, *extras = batch
    is_allowed = pc.field("cutoff_utc") >= version.earliest_cutoff
    if (withheld := forecasts.filter(~is_allowed)).num_rows:
        key = [*KEY, "horizon_min"]
        extras = [
            _without(rows, withheld.select(key)) if set(key) <= set(rows.column_names) else rows for rows in extras
        ]
    return [with_version(rows, version) for rows in (forecasts.filter(is_allowed), *extras)]


def _without(rows: pa.Table, keys: pa.Table) -> pa.Table:
    return rows.join(keys, keys.column_names, join_type="left anti")


def is_up_to_date(home: Home, model: ModelSpec, month: str) -> bool:
    input_hash = _input_hash(home, model, month)
    return all(Partition(home, table, month, model.name).is_up_to_date(input_hash) for table in model.tables)


def _input_hash(home: Home, model: ModelSpec, month: str) -> str:
    by_day = versions_for(home, model.name, days_of(month))
    hashes = model.input_hashes(home, month)
    for version in dict.fromkeys(by_day.values()):
        hashes.append(digest(version.checksums))
        if model.case_index:
            hashes.append(PartitionSet.of(home, model.case_index.table, last=month).owned_by(version.name).output_hash)
    return digest([(day, version.name) for day, version in by_day.items()], hashes)


def with_version(rows: pa.Table, version: Version) -> pa.Table:
    for name, value in (("model", version.model), ("model_version", version.name)):
        rows = rows.append_column(name, pa.repeat(value, rows.num_rows).dictionary_encode())
    return rows
