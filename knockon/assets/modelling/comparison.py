"""Fill `model_comparison`, `comparison_slices` and `thresholds` with one paper's tables."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from knockon.assets.modelling import contests
from knockon.assets.modelling.split import Split
from knockon.assets.schema import COMPARISON_SLICES, MODEL_COMPARISON, THRESHOLDS, Table
from knockon.assets.storage.engine import connect
from knockon.assets.storage.files import digest
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import WHOLE, Partition
from knockon.models.evaluation import estimate, evaluate, paired_test
from knockon.models.slices import measure_slices

Row = dict[str, Any]


def compare(home: Home, paper: str, split: Split) -> None:
    first_day, last_day = split.test_days
    result = (
        contests.absorbscore(home, split)
        if paper == "absorbscore"
        else contests.tft_dcp(home, split, [split.test_days])[0]
    )
    about = {"paper": paper, "first_day": first_day, "last_day": last_day}
    store(home, MODEL_COMPARISON, paper, [about | row for row in _by_horizon(result)])
    store(home, COMPARISON_SLICES, paper, [{"paper": paper} | row for row in _by_slice(result)])
    store(home, THRESHOLDS, paper, result.thresholds)


def store(home: Home, table: Table, paper: str, rows: list[Row]) -> None:
    """Each paper has a file of its own, so that either can be run alone. TFT-DCP's has the plain name."""
    with connect(home) as db:
        partition = Partition(home, table, WHOLE, "" if paper == "tft_dcp" else paper)
        partition.write_rows(db, [pa.Table.from_struct_array(pa.array(rows))] if rows else [], digest(rows))


def _by_horizon(result: contests.Result) -> Iterator[Row]:
    full = result.scored[result.full_model]
    for name, scored in result.scored.items():
        for horizon in (*full["horizon_min"].unique().to_pylist(), None):
            chosen = pc.field("horizon_min") == horizon if horizon else pc.scalar(True)
            headline, rival = (rows.filter(chosen & (pc.field("rotation") != "swapped")) for rows in (scored, full))
            with_swapped = evaluate(scored.filter(chosen))
            tests = paired_test(headline, rival) if name != result.full_model and len(headline) else {}
            about = {"contender": name, "training_samples": result.samples[name], "horizon_min": horizon}
            for metric, found in estimate(headline).items():
                row = (
                    about
                    | asdict(found)
                    | {"metric": metric, "value_all": with_swapped.get(metric), "forecasts": len(headline)}
                )
                if metric in tests:
                    gap, row["p_value"] = tests[metric]
                    row |= {"difference": gap.value, "difference_low": gap.low, "difference_high": gap.high}
                yield row


def _by_slice(result: contests.Result) -> Iterator[Row]:
    for name, scored in result.scored.items():
        for label, size, metrics in measure_slices(scored):
            about = {"contender": name, "slice": label, "forecasts": size}
            yield from (about | {"metric": metric} | asdict(found) for metric, found in metrics.items())
