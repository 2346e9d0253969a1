"""The rows of `backtest_metrics`: each scenario's accuracy, each group of inputs' gain, and the outlook's skill."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.models.evaluation import BINARY, Estimate, estimate, evaluate, paired_test
from knockon.models.target import Target
from knockon.schema.backtest import WITHOUT_INPUTS
from knockon.storage.database import fetch_table
from knockon.training.outcomes import bind_outcomes
from knockon.training.registry import DEFAULT

WARNING_CHANCE = 0.5

Row = dict[str, Any]


def flight_metrics(db: DuckDBPyConnection) -> Iterator[Row]:
    for target in DEFAULT.targets:
        bind_outcomes(db, target)
        scored = fetch_table(db, "live/backtest_rows").filter(pc.field(target.p_late).is_valid())
        scored = scored.append_column(target.is_late_predicted, pc.greater_equal(scored[target.p_late], WARNING_CHANCE))
        for group in scored.group_by(["scenario", "measured_at"]).aggregate([]).to_pylist():
            scenario, horizon = group["scenario"], group["measured_at"]
            at_horizon = scored.filter(pc.field("measured_at") == horizon)
            flown = at_horizon.filter(pc.field("scenario") == scenario)
            for name, rows in (("all", flown), ("headline", flown.filter(pc.field("is_headline")))):
                labels = {"scenario": scenario, "horizon_min": horizon or None, "slice": name, "flights": len(rows)}
                figures = estimate(rows, target)
                if scenario in WITHOUT_INPUTS and name == "headline" and len(rows):
                    figures |= _gains(at_horizon.filter(pc.field("scenario") == "horizon"), rows, target)
                yield from (labels | {"metric": target.prefix + key} | asdict(each) for key, each in figures.items())


def _gains(with_all: pa.Table, without: pa.Table, target: Target) -> dict[str, Estimate]:
    """On the same flights: how much higher the AUC is with the inputs, and how much lower the MAE."""
    with_all = with_all.filter(pc.field("flight_id").isin(without["flight_id"].combine_chunks()))
    tests = {"auc": paired_test(with_all, without, target), "mae": paired_test(without, with_all, target)}
    return {f"{metric}_gain": found[metric][0] for metric, found in tests.items() if metric in found}


def outlook_metrics(db: DuckDBPyConnection) -> Iterator[Row]:
    scored = fetch_table(db, "live/outlook_scores")
    for horizon in scored["horizon_min"].unique().to_pylist():
        hours = scored.filter(pc.field("horizon_min") == horizon)
        climate = hours.drop_columns(BINARY.p_late).append_column(BINARY.p_late, hours["p_bad_hour_climate"])
        figures = {name.replace("late_", "bad_"): each for name, each in estimate(hours, BINARY).items()}
        climate_brier = evaluate(climate, BINARY)["brier"]
        if saved := paired_test(climate, hours, BINARY).get("brier"):
            shares = {name: each and each / climate_brier for name, each in asdict(saved[0]).items()}
            figures["brier_skill"] = Estimate(**shares)
        labels = {"scenario": "outlook", "horizon_min": horizon, "slice": "all", "flights": len(hours)}
        yield from (labels | {"metric": metric} | asdict(each) for metric, each in figures.items())
