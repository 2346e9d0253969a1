"""Fill one model's share of a month of `predictions`, and of the tables that come with them."""

import pyarrow as pa

from knockon.months import days_of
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
        batches = [[with_version(rows, job.version) for rows in batch] for job in jobs for batch in model.predict(job)]
        with connect(home) as db:
            for index, partition in enumerate(partitions):
                partition.write_tables(db, [batch[index] for batch in batches], input_hash)
    return True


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
