"""For a model that retrieves past flights: a file of their vectors for each month and each version."""

from knockon.months import days_of
from knockon.progress import log
from knockon.schema import FEATURES
from knockon.storage.database import connect
from knockon.storage.files import digest
from knockon.storage.home import Home
from knockon.storage.partitions import Partition, PartitionSet
from knockon.training.model_spec import ModelSpec, ScoringJob
from knockon.training.versions import Version, days_by_version, latest_version


def update_index(home: Home, model: ModelSpec, months: list[str]) -> list[Version]:
    """Index every stored month, for the newest version and for those that score these months. Returns the versions."""
    versions = {version for month in months for version in days_by_version(home, model.name, month)}
    if latest := latest_version(home, model.name):
        versions.add(latest)
    ordered = sorted(versions, key=lambda version: version.name)
    for version in ordered:
        index_all_months(model, version)
    return ordered


def outdated_months(model: ModelSpec, version: Version) -> list[str]:
    """The stored months whose cases the version lacks, or encoded from inputs that have since changed."""
    if (index := model.case_index) is None:
        return []
    return [
        month
        for month in PartitionSet.of(version.home, FEATURES).months
        if not Partition(version.home, index.table, month, version.name).is_up_to_date(
            _input_hash(model, version, month)
        )
    ]


def _input_hash(model: ModelSpec, version: Version, month: str) -> str:
    return digest(model.input_hashes(version.home, month), version.checksums)


def index_all_months(model: ModelSpec, version: Version) -> None:
    home, index = version.home, model.case_index
    if index is None:
        return
    for month in PartitionSet.of(home, FEATURES).months:
        partition = Partition(home, index.table, month, version.name)
        with partition.lock():
            input_hash = _input_hash(model, version, month)
            if partition.is_up_to_date(input_hash):
                continue
            cases = index.encode(ScoringJob(home, version, model.target, month, days_of(month)))
            with connect(home) as db:
                partition.write_tables(db, [] if cases is None else [cases], input_hash)
        log(f"{index.asset} {month}: {0 if cases is None else cases.num_rows:,} cases")
