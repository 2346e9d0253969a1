"""The groups of flights that accuracy is reported for."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knockon.models.evaluation import BINARY, Estimate, binary_rows, estimate, evaluate
from knockon.models.inputs import numbers
from knockon.models.target import Target

AIRPORTS_WITH_INTERVALS = 30


def measure_slices(scored: pa.Table, target: Target) -> Iterator[tuple[str, int, dict[str, Estimate]]]:
    """Each slice's name, size and metrics. Only `all`, `cancellation` and `rotation=swapped` hold swapped legs."""
    if "p_cancel" in scored.column_names and not scored["p_cancel"].null_count:
        rows = binary_rows(numbers(scored, "p_cancel"), scored["is_cancelled"].to_numpy())
        rows = rows.append_column("day", scored["day"]).append_column("aircraft", scored["aircraft"])
        metrics = estimate(rows, BINARY)
        yield "cancellation", len(rows), {name.replace("late_", "cancelled_"): metrics[name] for name in metrics}
    flown, headline = scored.filter(pc.field("delay_min").is_valid()), scored.filter(pc.field("is_headline"))
    is_event = pc.field("event").is_valid()
    groups = [
        ("all", flown),
        ("headline", headline),
        ("period=normal", headline.filter(~is_event)),
        ("period=extreme", headline.filter(is_event)),
        *_split_by(flown, "rotation", "rotation"),
        *_split_by(headline.filter(is_event), "event", "event"),
        *_split_by(headline, "carrier", "carrier"),
    ]
    airports = sorted(_split_by(headline, "origin", "airport"), key=lambda airport: -len(airport[1]))
    for name, rows in groups + airports[:AIRPORTS_WITH_INTERVALS]:
        yield name, len(rows), estimate(rows, target)
    for name, rows in airports[AIRPORTS_WITH_INTERVALS:]:
        yield name, len(rows), {metric: Estimate(value) for metric, value in evaluate(rows, target).items()}


def _split_by(rows: pa.Table, column: str, label: str) -> Iterator[tuple[str, pa.Table]]:
    rows = rows.sort_by(column).combine_chunks()
    runs = pc.value_counts(rows[column])
    sizes = runs.field("counts").to_numpy()
    for value, start, size in zip(runs.field("values").to_pylist(), np.cumsum(sizes) - sizes, sizes, strict=True):
        yield f"{label}={value}", rows.slice(start, size)
