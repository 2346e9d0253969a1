"""Which stored partitions no longer match their inputs. Only stamps are read, so this is quick and changes nothing."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from knockon.errors import DamagedError
from knockon.features.derived_tables import MONTHLY, WHOLE_HISTORY
from knockon.months import days_of, shift
from knockon.schema import FEATURES, FLIGHTS, PREDICTIONS, REJECTED_FLIGHTS, WEATHER, WEATHER_FORECASTS, Table
from knockon.schema.evaluation import COMPARISON_SLICES, DRIFT, METRICS, MODEL_COMPARISON, REPLICATION, THRESHOLDS
from knockon.schema.marts import STALE_PARTITIONS
from knockon.sources.file_format import Kind
from knockon.sources.manifests import accepted_manifest, current_manifest, manifest_months
from knockon.sources.source_tables import are_flights_up_to_date, is_weather_up_to_date
from knockon.storage.database import connect
from knockon.storage.files import digest
from knockon.storage.home import Home
from knockon.storage.partitions import ALL_MONTHS, Partition, PartitionSet
from knockon.training import case_index, drift, metrics, scoring
from knockon.training.model_spec import ModelSpec
from knockon.training.papers.comparison import input_hash_of
from knockon.training.registry import MODELS
from knockon.training.versions import days_by_version, versions_for


@dataclass(frozen=True)
class StalePartition:
    table_name: str
    month: str
    model: str
    state: str
    command: str


def find_stale(home: Home) -> list[StalePartition]:
    """In the order in which they would be built. What reads a stale partition is stale too."""
    found: list[StalePartition] = []
    stale: set[tuple[str, str]] = set()
    for entry in _entries(home):
        if entry.is_up_to_date and stale.isdisjoint(entry.inputs):
            continue
        for table in entry.tables:
            partition = Partition(home, table, entry.month, entry.owner)
            state = "damaged" if partition.is_damaged else "stale" if partition.path.exists() else "missing"
            found.append(StalePartition(table.name, entry.month, entry.owner, state, entry.command or table.command))
            # A model that has not scored a month yet leaves the other models' figures true.
            if state != "missing" or table.command != "score":
                stale.add((table.name, entry.month))
    return found


def record_stale(home: Home) -> list[StalePartition]:
    """Store them as a table, so that the warehouse and the report say so too."""
    partition = Partition(home, STALE_PARTITIONS, ALL_MONTHS)
    with partition.lock():
        found = find_stale(home)
        if not partition.is_up_to_date(digest(found)):
            with connect(home) as db:
                partition.write_records(
                    db, [vars(each) | {"model": each.model or None} for each in found], digest(found)
                )
    return found


class _Entry(NamedTuple):
    """One month of the tables that are built together."""

    tables: tuple[Table, ...]
    month: str
    is_up_to_date: bool  # with its inputs as they are stored
    inputs: Collection[tuple[str, str]] = ()  # their tables' names and their months
    owner: str = ""
    command: str = ""  # where the table's own would not mend it


def _entries(home: Home) -> Iterator[_Entry]:
    yield from _sources(home)
    yield from _derived(home)
    for model in MODELS.values():
        yield from _predictions(home, model)
    yield from _metrics(home)
    for table in (MODEL_COMPARISON, COMPARISON_SLICES, THRESHOLDS, REPLICATION):
        for each in PartitionSet.of(home, table).partitions:
            months = stamp.months if (stamp := each.stamp) else ()
            inputs = [(FEATURES.name, month) for month in PartitionSet.of(home, FEATURES, *months).months]
            is_up_to_date = bool(months) and each.is_up_to_date(input_hash_of(home, *months))
            yield _Entry((table,), ALL_MONTHS, is_up_to_date, inputs, each.owner)


def _sources(home: Home) -> Iterator[_Entry]:
    for month in sorted({*manifest_months(home, "flights"), *PartitionSet.of(home, FLIGHTS).months}):
        manifest = current_manifest(home, "flights", month)
        if manifest.files or Partition(home, FLIGHTS, month).path.exists():
            command = "" if _is_accepted(home, "flights", month) else "ingest"
            yield _Entry(
                (FLIGHTS, REJECTED_FLIGHTS), month, are_flights_up_to_date(home, month, manifest), command=command
            )
    for month in sorted({*manifest_months(home, "weather"), *PartitionSet.of(home, WEATHER).months}):
        manifest = current_manifest(home, "weather", month)
        if manifest.stations or Partition(home, WEATHER, month).path.exists():
            is_matched = manifest.overrides == home.settings.stations
            command = "" if is_matched and _is_accepted(home, "weather", month) else "ingest"
            yield _Entry(
                (WEATHER,),
                month,
                is_matched and is_weather_up_to_date(home, "weather", month, manifest),
                command=command,
            )
    for month in sorted({*manifest_months(home, "tafs"), *PartitionSet.of(home, WEATHER_FORECASTS).months}):
        manifest = current_manifest(home, "tafs", month)
        if manifest.files or Partition(home, WEATHER_FORECASTS, month).path.exists():
            command = "" if _is_accepted(home, "tafs", month) else "ingest"
            is_up_to_date = is_weather_up_to_date(home, "tafs", month, manifest)
            yield _Entry((WEATHER_FORECASTS,), month, is_up_to_date, command=command)


def _is_accepted(home: Home, kind: Kind, month: str) -> bool:
    """Whether the home has all that it needs to build the month, with no source."""
    accepted = accepted_manifest(home, kind, month)
    return bool(accepted.files) and accepted.content_hash == current_manifest(home, kind, month).content_hash


def _derived(home: Home) -> Iterator[_Entry]:
    for derivation in MONTHLY:
        for month in PartitionSet.of(home, next(iter(derivation.inputs))).months:
            inputs = _months_read(derivation.inputs, month)
            yield _Entry(derivation.tables, month, derivation.is_up_to_date(home, month), inputs)
    if months := PartitionSet.of(home, FLIGHTS).months:
        inputs = [(table.name, month) for table in WHOLE_HISTORY.inputs for month in months]
        yield _Entry(WHOLE_HISTORY.tables, ALL_MONTHS, WHOLE_HISTORY.is_up_to_date(home, ALL_MONTHS), inputs)


def _predictions(home: Home, model: ModelSpec) -> Iterator[_Entry]:
    outdated_cases = cache(partial(case_index.outdated_months, model))
    for month in PartitionSet.of(home, FEATURES).months:
        versions = set(versions_for(home, model.name, days_of(month)).values())
        if Partition(home, PREDICTIONS, month, model.name).path.exists() or (
            versions and _can_score(home, model, month)
        ):
            has_cases = not any(each <= month for version in versions for each in outdated_cases(version))
            is_up_to_date = has_cases and scoring.is_up_to_date(home, model, month)
            yield _Entry(model.tables, month, is_up_to_date, _months_read(model.scoring_inputs, month), model.name)


def _can_score(home: Home, model: ModelSpec, month: str) -> bool:
    """In the month in which a model's data ends, the stored flights may end with it."""
    if versions_for(home, model.name, days_of(month)[:1]) or Partition(home, FLIGHTS, month).is_damaged:
        return True
    return bool(days_by_version(home, model.name, month))


def _metrics(home: Home) -> Iterator[_Entry]:
    months = PartitionSet.of(home, PREDICTIONS).months
    try:
        events = metrics.stored_events(home) if months else []
    except DamagedError:
        events = []
    for month in months:
        inputs = [(table.name, month) for table in metrics.INPUT_TABLES]
        yield _Entry(metrics.METRIC_TABLES, month, metrics.is_up_to_date(home, month, events), inputs)
        try:
            is_up_to_date = drift.is_up_to_date(home, month)
        except DamagedError:
            is_up_to_date = False
        yield _Entry((DRIFT,), month, is_up_to_date, [(METRICS.name, month)])


def _months_read(inputs: Mapping[Table, int], month: str) -> list[tuple[str, str]]:
    return [(table.name, shift(month, -each)) for table, back in inputs.items() for each in range(back + 1)]
