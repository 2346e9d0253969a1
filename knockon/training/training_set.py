"""Labelled rows for someone else's model, without the two things in BTS's records that give the answer away.

A blank tail nearly always means a cancellation, so cancelled flights and inputs from tails are never given together.
And a leg that an aircraft was swapped onto shows a turn that nobody planned, which a model would learn to be late.
"""

from collections.abc import Sequence
from datetime import date

import pyarrow as pa

from knockon.errors import UserError
from knockon.models.target import ARRIVAL, DEPARTURE
from knockon.models.traits import Source
from knockon.months import month_of
from knockon.schema import FEATURES, FLIGHTS, KEY, ROTATIONS
from knockon.storage.database import connect_without_dagster, fetch_rows, query, set_variables, span_of_days
from knockon.storage.home import Home
from knockon.storage.partitions import bind_months
from knockon.training.outcomes import bind_outcomes

MOST_ROWS = 10_000_000  # about 8 GB
TARGETS = {"departure": DEPARTURE, "arrival": ARRIVAL, "cancellation": None}


def input_names(target: str) -> list[str]:
    if target not in TARGETS:
        raise UserError(f"there is no target {target!r}; the targets are {', '.join(TARGETS)}")
    return [
        column.name
        for column in FEATURES.columns
        if column.traits and (TARGETS[target] or Source.TAILS not in column.traits.sources)
    ]


def training_set(
    home: Home, days: tuple[date, date], target: str, horizons_min: Sequence[int], with_swapped: bool, share: float
) -> pa.Table:
    """No horizons stand for all that are stored."""
    names, delay = dict.fromkeys([*KEY, "horizon_min", "cutoff_utc", *input_names(target)]), TARGETS[target]
    if not 0 < share <= 1:
        raise UserError(f"share must be above 0 and at most 1, and is {share}")
    with connect_without_dagster(home, **span_of_days(*days), share=share) as db:
        bind_months(db, home, (FEATURES, FLIGHTS, ROTATIONS), *map(month_of, days))
        bind_outcomes(db, delay or DEPARTURE)
        counts = dict(fetch_rows(db, "training/rows_by_horizon"))
        if not counts:
            raise UserError(f"{home.root} has no flights from {days[0]} to {days[1]}")
        if lacking := set(horizons_min) - counts.keys():
            raise UserError(f"the horizon {lacking.pop()} is not stored; those days have {list(counts)}")
        horizons_min = list(set(horizons_min) or counts)
        if (rows := share * sum(counts[each] for each in horizons_min)) > MOST_ROWS:
            raise UserError(
                f"that is {rows:,.0f} rows, over the limit of {MOST_ROWS:,}: ask for fewer days or horizons, or a share"
            )
        # Whether a leg was swapped is known only if it flew, so leaving those out would tell of cancellations.
        set_variables(db, horizons_min=horizons_min, with_cancelled=not delay, with_swapped=with_swapped or not delay)
        labels = ["is_cancelled"]
        if delay:
            labels = [
                f"delay_min as {delay.delay_column}",
                f"delay_min > {delay.late_above_min} as is_{delay.prefix}late",
            ]
        return db.sql(query("training/research_rows")).project(", ".join([*names, *labels])).to_arrow_table()
