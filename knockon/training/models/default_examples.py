"""The default model's training rows. They lie at any lead time, so they are computed afresh and never stored."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knockon.errors import UserError
from knockon.features.derived_tables import FEATURE_DERIVATION, FEATURE_QUERIES
from knockon.features.feature_rows import features_at
from knockon.models.default.examples import ExampleCollector, Examples, choose_inputs
from knockon.models.default.input_groups import InputGroups
from knockon.models.inputs import Floats, Inputs
from knockon.models.target import DEPARTURE
from knockon.months import month_of
from knockon.progress import track
from knockon.schema import FLIGHTS, KEY
from knockon.schema.inputs import INPUT_TRAITS
from knockon.storage.database import create_tables, fetch_rows, fetch_table, set_variables
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.training.datasets import connect_to_days
from knockon.training.split import Split

INPUT_CHOICE_ROWS = 200_000
OVERDUE_ROWS_A_FLIGHT = 0.5
# The time en route changes little with the lead time, so its network needs only these shares of the rows.
WAITING_SHARE, UNDER_WAY_SHARE = 0.4, 0.6
GOLDEN_RATIO_HASH = np.uint64(0x9E3779B97F4A7C15)
IS_WAITING = pc.field("left_delay_min").is_null()


def sampled_rows(home: Home, split: Split, row_limit: int) -> Iterator[pa.Table]:
    """Batches of features with their outcomes. About `row_limit` at most are of flights that are still on the gate."""
    with connect_to_days(home, DEPARTURE, (split.first_day, split.validate_until)) as db:
        [(flights,)] = fetch_rows(db, "training/flight_count")
    share = row_limit / (flights * (len(home.settings.horizons_min) + OVERDUE_ROWS_A_FLIGHT))
    days = {"first_day": split.first_day, "train_until": split.train_until, "validate_until": split.validate_until}
    months = PartitionSet.of(home, FLIGHTS, month_of(split.first_day), month_of(split.validate_until)).months
    for month in track(months, "Drawing training rows", len(months)):
        with FEATURE_DERIVATION.connect(home, month) as db:
            set_variables(db, share=share, **days)
            create_tables(db, *FEATURE_QUERIES)
            outcomes = fetch_table(db, "training/leg_outcomes").combine_chunks()
            for batch in features_at(db, "training/sampled_cutoffs"):
                labels = outcomes.take(batch["leg_id"])
                rows = pa.table([*batch.columns, *labels.columns], [*batch.schema.names, *labels.schema.names])
                yield rows.append_column("draw", pa.array(_draws(rows))).filter(pc.field("is_known"))


def _draws(rows: pa.Table) -> Floats:
    """A number from 0 to 1 for each row, which looks random and depends on no other row.

    With a generator, the validation days' rows would move the training days' draws, and so the holdout model.
    """
    mixed = (rows["flight_id"].to_numpy() ^ rows["horizon_min"].to_numpy().astype(np.uint64)) * GOLDEN_RATIO_HASH
    return np.asarray(mixed / 2**64)


def _collector(inputs: Inputs) -> ExampleCollector:
    return ExampleCollector(inputs, InputGroups.of(inputs.names, INPUT_TRAITS))


def network_examples(home: Home, split: Split) -> tuple[ExampleCollector, ExampleCollector]:
    """For the departure's network, and for that of the time en route."""
    with connect_to_days(home, DEPARTURE, split.training_days) as db:
        [(available, outdated)] = fetch_rows(db, "training/feature_counts")
        if outdated:
            raise UserError(f"the features of {month_of(outdated)} are an earlier release's: ingest those months again")
        sample = fetch_table(db, "training/sampled_features", share=INPUT_CHOICE_ROWS / available)
    departures, arrivals = map(_collector, choose_inputs(sample, INPUT_TRAITS))
    for rows in sampled_rows(home, split, home.settings.default.network_rows):
        waiting = rows.filter(IS_WAITING)
        departures.add(waiting, waiting["is_validation"].to_numpy())
        is_drawn = rows["draw"].to_numpy() < np.where(rows["left_delay_min"].is_null(), WAITING_SHARE, UNDER_WAY_SHARE)
        arrived = rows.filter(is_drawn & rows["lost_min"].is_valid().to_numpy())
        arrivals.add(arrived, arrived["is_arrival_validation"].to_numpy())
    return departures, arrivals


def blend_examples(home: Home, split: Split, inputs: Inputs) -> tuple[Examples, pa.Table, pa.Table]:
    """The trees' examples, the flight of each, and the validation days' whole rows at the horizons in the settings."""
    collector, flights, validation = _collector(inputs), [], []
    is_measured = pc.field("is_validation") & pc.field("horizon_min").isin(home.settings.horizons_min)
    for rows in sampled_rows(home, split, home.settings.default.tree_rows):
        waiting = rows.filter(IS_WAITING)
        collector.add(waiting, waiting["is_validation"].to_numpy())
        flights.append(waiting.select([*KEY, "sched_dep_utc"]))
        validation.append(waiting.filter(is_measured))
    return collector.examples(), pa.concat_tables(flights), pa.concat_tables(validation)
