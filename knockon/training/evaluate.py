"""Score anyone's forecasts beside the stored ones, all on the same flights. Nothing is stored."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import date
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.errors import UserError
from knockon.models.evaluation import BINARY, estimate, paired_test_columns
from knockon.models.target import ARRIVAL, DEPARTURE, Target
from knockon.months import month_of
from knockon.schema import FLIGHTS, PREDICTIONS, ROTATIONS
from knockon.schema.evaluation import EVALUATION
from knockon.schema.marts import EXTREME_EVENTS
from knockon.sources.forecast_files import FIGURES
from knockon.storage.database import (
    connect_without_dagster,
    create_view,
    fetch_records,
    fetch_rows,
    query,
    set_variables,
    span_of_days,
    with_declared_columns,
)
from knockon.storage.home import Home
from knockon.storage.parquet import declared_rows
from knockon.storage.partitions import PartitionSet, bind_months
from knockon.training.outcomes import bind_outcomes, scored_rows
from knockon.training.registry import MODELS

MOST_SETS = 100  # of one model's forecasts at one horizon, in a file
LEAST_COVERAGE = 0.99  # for a stored model to be compared
TARGETS = {"departure": DEPARTURE, "arrival": ARRIVAL}
IS_HEADLINE = pc.field("is_headline")
SLICES = {
    "headline": IS_HEADLINE,
    "all": pc.field("delay_min").is_valid(),
    "period=extreme": IS_HEADLINE & pc.field("event").is_valid(),
}

Row = dict[str, Any]


@dataclass(frozen=True)
class Evaluation:
    figures: pa.Table  # in the columns of EVALUATION
    days: tuple[date, date]
    notes: list[str] = field(default_factory=list)


def evaluate(
    home: Home, given: pa.Table | None, first_day: date | None, last_day: date | None, is_listed_only: bool = False
) -> Evaluation:
    """`given` is as `read_forecasts` returns it. Without it, the stored models are compared with one another."""
    if is_listed_only and given is None:
        raise UserError("there is no file to list the flights: give one, or leave out --listed-only")
    with connect_without_dagster(home, is_listed_only=is_listed_only) as db:
        days, horizons_by_model, own_models, notes = _bind(db, home, given, first_day, last_day)
        rows: list[Row] = []
        for horizon in sorted({each for name in own_models or horizons_by_model for each in horizons_by_model[name]}):
            models = [name for name, horizons in horizons_by_model.items() if horizon in horizons]
            rows += _at_horizon(db, horizon, models, own_models, notes)
    if not any(row["model"] in (own_models or MODELS) for row in rows):
        raise UserError("; ".join([f"no stored flight from {days[0]} to {days[1]} has a forecast to score", *notes]))
    labels = {"first_day": days[0], "last_day": days[1]}
    figures = declared_rows(EVALUATION, [row | labels for row in rows])
    return Evaluation(figures, days, list(dict.fromkeys(notes)))


def _bind(
    db: DuckDBPyConnection, home: Home, given: pa.Table | None, first_day: date | None, last_day: date | None
) -> tuple[tuple[date, date], dict[str, list[int]], list[str], list[str]]:
    """Make the views that scoring reads. Returns the days, each model's horizons, the file's models, and notes."""
    stored = PartitionSet.of(home, PREDICTIONS)
    if given is not None:
        is_taken = pc.is_in(given["model"], pa.array(list(MODELS)))
        names = pc.if_else(is_taken, pc.binary_join_element_wise(given["model"], "(yours)", " "), given["model"])
        db.register("given", given.drop_columns("model").append_column("model", names))
    create_view(db, "given_forecasts", with_declared_columns(PREDICTIONS, "" if given is None else "from given"))
    create_view(db, "forecasts", stored.select if given is None else "from given_forecasts")
    if not (spans := fetch_rows(db, "training/forecast_spans")):
        raise UserError(f"{home.root} has no predictions: make some with `knockon run`, or give a file of your own")
    if len(spans) > MOST_SETS:
        raise UserError(f"the file has {len(spans):,} pairs of a model and a horizon, over the limit of {MOST_SETS}")
    days = first_day or min(each[2] for each in spans), last_day or max(each[3] for each in spans)
    if days[0] > days[1]:
        raise UserError(f"the first day, {days[0]}, is after the last, {days[1]}")

    months = month_of(days[0]), month_of(days[1])
    set_variables(db, **span_of_days(*days))
    bind_months(db, home, (FLIGHTS, ROTATIONS), *months)
    PartitionSet.of(home, EXTREME_EVENTS).bind(db)
    PartitionSet.of(home, PREDICTIONS, *months).bind(db, "stored_forecasts")
    db.table("given_forecasts").filter("is_in_span(flight_date)").create("given_in_span")
    create_view(db, "given_forecasts", "from given_in_span")
    create_view(db, "forecasts", "from given_forecasts union all by name from stored_forecasts")
    create_view(db, "predictions", query("training/due_forecasts"))

    horizons_by_model: dict[str, list[int]] = {}
    for name, horizon, *_ in fetch_rows(db, "training/forecast_spans"):
        horizons_by_model.setdefault(name, []).append(horizon)
    own_models = [name for name in horizons_by_model if name not in MODELS]
    if given is not None and not own_models:
        raise UserError(f"the file has no forecast from {days[0]} to {days[1]}")
    in_order = {name: horizons_by_model[name] for name in (*own_models, *MODELS) if name in horizons_by_model}
    return days, in_order, own_models, _checked(db)


def _checked(db: DuckDBPyConnection) -> list[str]:
    counts = fetch_records(db, "training/given_forecast_counts")
    if repeated := next((each for each in counts if each["repeated_example"]), None):
        raise UserError(
            "{repeated_example} has two forecasts from {model} at {horizon_min} minutes".format_map(repeated)
        )
    if not (unknown := [each for each in counts if each["unknown"]]):
        return []
    total = sum(each["unknown"] for each in unknown)
    return [
        f"{total:,} forecast(s) are of no stored flight, and are left out (such as {unknown[0]['unknown_example']})"
    ]


def _at_horizon(
    db: DuckDBPyConnection, horizon: int, models: list[str], own_models: list[str], notes: list[str]
) -> Iterator[Row]:
    """Each model is tested against the first of ours that forecasts the same thing, or else against the first."""
    by_target: dict[str, dict[str, tuple[pa.Table, float]]] = {name: {} for name in (*TARGETS, "cancellation")}
    for name, target in TARGETS.items():
        bind_outcomes(db, target)
        for model in models:
            if model in MODELS and (
                target not in MODELS[model].targets or (own_models and not _is_asked(by_target, name))
            ):
                continue
            scored = scored_rows(db, model, horizon)
            found = {name: _completed(scored.filter(SLICES["all"]), target)}
            if target is DEPARTURE:
                found["cancellation"] = _completed(_as_cancellations(scored), BINARY)
            for kind, (rows, coverage) in found.items():
                if model in MODELS and 0 < coverage < LEAST_COVERAGE:
                    notes.append(f"{model} is left out, as it has scored only some of these days: give fewer days")
                elif coverage:
                    by_target[kind][model] = rows, coverage
    for name, contenders in by_target.items():
        if not own_models or contenders.keys() & own_models:
            yield from (
                {"target": name, "horizon_min": horizon} | row for row in _compared(contenders, TARGETS.get(name))
            )


def _is_asked(by_target: dict[str, dict[str, Any]], name: str) -> bool:
    """Whether the file's models, which come first, have forecast anything that this target's rows are read for."""
    return bool(by_target[name] or (name == "departure" and by_target["cancellation"]))


def _as_cancellations(scored: pa.Table) -> pa.Table:
    columns = {BINARY.p_late: scored["p_cancel"], "delay_min": scored["is_cancelled"].cast(pa.int8())}
    return pa.table(columns | {name: scored[name] for name in ("day", "aircraft")})


def _completed(rows: pa.Table, target: Target) -> tuple[pa.Table, float]:
    """The rows, with a constant for each missing forecast, and the share of them that had one.

    So a model gains nothing by passing over the hard flights. A chance of a half or more is a warning.
    """
    own = [name for name in FIGURES if name in rows.column_names and ("arr_" in name) == (target is ARRIVAL)]
    given = [name for name in own if name != "p_cancel" and rows[name].null_count < rows.num_rows]
    columns = {
        name: rows[name]
        for name in ("delay_min", "day", "aircraft", "is_headline", "event")
        if name in rows.column_names
    }
    for name in given:
        columns[name] = rows[name].fill_null(pc.mean(rows[name]) if name.startswith("p_") else 0.0)
    if target.p_late in given:
        columns[target.is_late_predicted] = pc.greater_equal(columns[target.p_late], 0.5)
    return pa.table(columns), min((1 - rows[name].null_count / rows.num_rows for name in given), default=0)


def _compared(contenders: dict[str, tuple[pa.Table, float]], target: Target | None) -> Iterator[Row]:
    """With no target, the rows are those of cancellations."""
    reference = next((name for name in (*MODELS, *contenders) if name in contenders), "")
    for model, (scored, coverage) in contenders.items():
        for slice_name, is_chosen in SLICES.items() if target else [("all", pc.scalar(True))]:
            rows, tests = scored.filter(is_chosen), {}
            if model != reference and rows.num_rows:
                tests = paired_test_columns(
                    rows, contenders[reference][0].filter(is_chosen), target or BINARY, reference
                )
            labels = {"model": model, "slice": slice_name, "flights": rows.num_rows, "coverage": coverage}
            for metric, found in estimate(rows, target or BINARY).items():
                row = labels | {"metric": metric if target else metric.replace("late_", "cancelled_")} | asdict(found)
                yield row | tests.get(metric, {})
