"""Fill one model's share of a month of `predictions`, and of the tables that come with them."""

import pyarrow as pa

from knockon.storage.database import connect
from knockon.storage.files import digest
from knockon.storage.home import Home
from knockon.storage.partitions import Partition, PartitionSet
from knockon.training.model_spec import ModelSpec, ScoringJob
from knockon.training.versions import Version, days_by_version


def score(home: Home, model: ModelSpec, month: str) -> bool:
    """Returns whether the month was scored again."""
    partitions = [Partition(home, table, month, model.name) for table in model.tables]
    with partitions[0].lock():
        jobs = [
            ScoringJob(home, version, model.target, month, days)
            for version, days in days_by_version(home, model.name, month).items()
        ]
        if not jobs and not partitions[0].path.exists():
            return False
        input_hash = digest([(job.version.name, job.days, _input_hashes(model, job)) for job in jobs])
        if all(partition.is_up_to_date(input_hash) for partition in partitions):
            return False
        batches = [[with_version(rows, job.version) for rows in batch] for job in jobs for batch in model.predict(job)]
        with connect(home) as db:
            for index, partition in enumerate(partitions):
                partition.write_tables(db, [batch[index] for batch in batches], input_hash)
    return True


def _input_hashes(model: ModelSpec, job: ScoringJob) -> list[str]:
    hashes = model.input_hashes(job.home, job.month)
    if model.case_index:
        cases = PartitionSet.of(job.home, model.case_index.table, last=job.month).owned_by(job.version.name)
        hashes.append(cases.output_hash)
    return hashes


def with_version(rows: pa.Table, version: Version) -> pa.Table:
    for name, value in (("model", version.model), ("model_version", version.name)):
        rows = rows.append_column(name, pa.repeat(value, rows.num_rows).dictionary_encode())
    return rows
