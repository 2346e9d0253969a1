"""Fill `model_comparison`, `comparison_slices` and `thresholds` with one paper's tables."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

import pyarrow.compute as pc

from knockon.models.evaluation import estimate, evaluate, paired_test_columns
from knockon.models.slices import measure_slices
from knockon.months import month_of
from knockon.schema import FEATURES, FLIGHTS, ROTATIONS, Table
from knockon.schema.evaluation import COMPARISON_SLICES, MODEL_COMPARISON, THRESHOLDS
from knockon.storage.database import connect
from knockon.storage.files import digest
from knockon.storage.home import Home
from knockon.storage.partitions import ALL_MONTHS, Partition, PartitionSet
from knockon.training.papers import baselines
from knockon.training.papers.baselines import TARGET
from knockon.training.split import Split

Row = dict[str, Any]

IS_HEADLINE = pc.field("is_headline")
TESTED_SLICES = {
    "period=normal": IS_HEADLINE & pc.field("event").is_null(),
    "period=extreme": IS_HEADLINE & pc.field("event").is_valid(),
}


def compare(home: Home, paper: str, split: Split) -> None:
    first_day, last_day = split.test_days
    store = storing(home, paper, split)
    if paper == "absorbscore":
        results = baselines.absorbscore(home, split)
    else:
        [results] = baselines.tft_dcp(home, split, [split.test_days])
    labels = {"paper": paper, "first_day": first_day, "last_day": last_day}
    store(MODEL_COMPARISON, [labels | row for row in _by_horizon(results)])
    store(COMPARISON_SLICES, [{"paper": paper} | row for row in _by_slice(results)])
    store(THRESHOLDS, results.thresholds)


def partition_of(home: Home, table: Table, paper: str) -> Partition:
    """Each paper has a file of its own, so that either can be run alone. TFT-DCP's has no paper in its name."""
    return Partition(home, table, ALL_MONTHS, "" if paper == "tft_dcp" else paper)


def storing(home: Home, paper: str, split: Split) -> Callable[[Table, list[Row]], None]:
    """Call this before the work starts. What it returns stores a table with the hash that the inputs had then."""
    months = month_of(split.first_day), month_of(split.last_day)
    input_hash = input_hash_of(home, *months)

    def store(table: Table, rows: list[Row]) -> None:
        with connect(home) as db:
            partition_of(home, table, paper).write_records(db, rows, input_hash, months)

    return store


def input_hash_of(home: Home, first: str, last: str) -> str:
    return digest([PartitionSet.of(home, table, first, last).output_hash for table in (FEATURES, FLIGHTS, ROTATIONS)])


def _by_horizon(results: baselines.Results) -> Iterator[Row]:
    """A horizon of None stands for all of them together."""
    horizons = results.scored[results.full_model]["horizon_min"].unique().to_pylist()
    for name, scored in results.scored.items():
        for horizon in (*horizons, None):
            is_chosen = pc.field("horizon_min") == horizon if horizon else pc.scalar(True)
            headline, with_swapped = scored.filter(is_chosen & IS_HEADLINE), evaluate(scored.filter(is_chosen), TARGET)
            tests = _tests(results, name, is_chosen & IS_HEADLINE)
            labels = {"contender": name, "training_samples": results.samples[name], "horizon_min": horizon}
            for metric, found in estimate(headline, TARGET).items():
                row = {"metric": metric, "value_all": with_swapped.get(metric), "forecasts": len(headline)}
                yield labels | asdict(found) | row | tests.get(metric, {})


def _by_slice(results: baselines.Results) -> Iterator[Row]:
    for name, scored in results.scored.items():
        for slice_name, size, metrics in measure_slices(scored, TARGET):
            labels = {"contender": name, "slice": slice_name, "forecasts": size}
            tests = _tests(results, name, TESTED_SLICES[slice_name]) if slice_name in TESTED_SLICES else {}
            for metric, found in metrics.items():
                yield labels | {"metric": metric} | asdict(found) | tests.get(metric, {})


def _tests(results: baselines.Results, name: str, is_chosen: pc.Expression) -> dict[str, Row]:
    """By metric, the columns of a contender's paired test against its reference."""
    reference, rows = results.reference_of(name), results.scored[name].filter(is_chosen)
    if not (reference and len(rows)):
        return {}
    return paired_test_columns(rows, results.scored[reference].filter(is_chosen), TARGET, reference)
