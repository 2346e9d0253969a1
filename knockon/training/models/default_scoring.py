"""Load a version of the default model, correct it by its recent errors, and score with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knockon.models.default.en_route import EnRouteModel
from knockon.models.default.offsets import Offsets, RecentArrivals, RecentForecasts
from knockon.models.default.similar_cases import Cases
from knockon.models.default.stored_network import DEPARTURE_FILES, EN_ROUTE_FILES, StoredNetwork
from knockon.models.inputs import numbers
from knockon.models.target import DEPARTURE
from knockon.months import last_day
from knockon.rules import CUTOFF_READ_DAYS, OFFSET_DAYS, OFFSET_HORIZON_MIN
from knockon.schema.inputs import FEATURES_AT_ANY_TIME, INPUT_TRAITS
from knockon.storage.arrow_columns import minutes_of
from knockon.storage.database import create_views, fetch_table
from knockon.storage.locks import LIBRARY_LOCK
from knockon.storage.partitions import PartitionSet
from knockon.training.datasets import connect_to_days, features_to_score, prediction_rows
from knockon.training.model_spec import ScoringJob
from knockon.training.split import data_end
from knockon.training.threads import limit_openmp_spinning
from knockon.training.versions import Version

if TYPE_CHECKING:
    from knockon.models.default.model import DefaultModel

NETWORK, BLEND = "network", "blend"


def import_libraries() -> None:
    limit_openmp_spinning()
    with LIBRARY_LOCK:
        import_module("xgboost")


def load(version: Version, holdout: bool = False) -> DefaultModel:
    """The holdout model is this one as it was before it learned anything from the validation days."""
    import_libraries()
    from knockon.models.default.model import Blend, DefaultModel, Trees

    network, en_route = load_networks(version, holdout)
    with version.reading(BLEND) as folder:
        return DefaultModel(network, Trees.load(folder, holdout), Blend.load(folder, holdout), en_route)


def load_networks(version: Version, holdout: bool) -> tuple[StoredNetwork, EnRouteModel | None]:
    with version.reading(NETWORK) as folder:
        load_network = partial(StoredNetwork.load, folder, traits=INPUT_TRAITS, holdout=holdout)
        has_arrivals = (folder / EN_ROUTE_FILES.description).exists()
        return load_network(DEPARTURE_FILES), EnRouteModel(load_network(EN_ROUTE_FILES)) if has_arrivals else None


def load_cases(version: Version) -> Cases:
    with version.reading(BLEND) as folder:
        return Cases.load(folder)


def needs_holdout(version: Version, rows: pa.Table) -> np.ndarray:
    """Whether each row's cutoff lies inside the validation days' data."""
    return np.asarray(rows["cutoff_utc"].to_numpy() < np.datetime64(data_end(version.split.validate_until)))


@dataclass(frozen=True)
class Corrected:
    """A model with its errors on the recent flights."""

    model: DefaultModel
    departures: RecentForecasts
    arrivals: RecentArrivals

    @classmethod
    def of(cls, model: DefaultModel, recent: pa.Table) -> Corrected:
        """`recent` has features, with the columns of recent_outcomes.sql."""
        # A long forecast of a file's first days would be made from before the file starts, and so from nothing.
        horizon = pc.field("horizon_min")
        recent = recent.filter((horizon <= OFFSET_HORIZON_MIN) | pc.field("carrier_late_share_24h").is_valid())
        chance = np.zeros(recent.num_rows)
        if recent.num_rows:
            chance = model.departure(recent, chance).chance_above(DEPARTURE.late_above_min)
        outcomes = (recent[name].to_numpy() for name in ("is_late", "horizon_min", "known_at", "is_season_sample"))

        arrived = recent.filter(
            pc.field("is_season_sample") & pc.field("lost_min").is_valid() & (horizon >= OFFSET_HORIZON_MIN)
        )
        error = np.zeros(arrived.num_rows)
        if arrived.num_rows and model.en_route:
            error += numbers(arrived, "lost_min") - model.en_route.mean_lost(arrived, numbers(arrived, "delay_min"))
        return cls(
            model, RecentForecasts(chance, *outcomes), RecentArrivals(error, arrived["arrival_known_at"].to_numpy())
        )

    def offsets(self, rows: pa.Table) -> Offsets:
        cutoff = minutes_of(rows["cutoff_utc"])
        return Offsets(self.departures.offsets(cutoff, numbers(rows, "horizon_min")), self.arrivals.offsets(cutoff))


class Forecaster:
    """A version's model and its holdout model. Each is loaded, and tried on the recent flights, when first needed."""

    def __init__(self, version: Version, recent: pa.Table) -> None:
        self.version, self._recent = version, recent
        self.corrected = cache(self._corrected)

    def _corrected(self, holdout: bool) -> Corrected:
        split = self.version.split
        # The days that it has learned from tell nothing of its errors.
        unseen = self._recent.filter(pc.field("flight_date") > (split.train_until if holdout else split.validate_until))
        return Corrected.of(load(self.version, holdout), unseen)

    def by_model(self, rows: pa.Table) -> Iterator[tuple[pa.Table, DefaultModel, Offsets]]:
        """The rows of each of the two models, with that model and their offsets."""
        is_early = needs_holdout(self.version, rows)
        for holdout in np.unique(is_early).tolist():
            chosen, corrected = rows.filter(is_early == holdout), self.corrected(holdout)
            yield chosen, corrected.model, corrected.offsets(chosen)


def predict(job: ScoringJob) -> Iterator[tuple[pa.Table, pa.Table]]:
    """The rows of `predictions`, and those of `forecast_levels`."""
    forecaster, predictions, levels = Forecaster(job.version, _recent_features(job)), [], []
    for batch in features_to_score(job):
        for rows, model, offsets in forecaster.by_model(batch):
            departure = model.departure(rows, offsets.logit)
            forecast = model.predict(rows, departure, offsets.lost_min) | {"reasons": model.reasons(rows, departure)}
            predictions.append(prediction_rows(rows, forecast))
            hour = {"known_utc": pc.floor_temporal(rows["cutoff_utc"], unit="hour"), "shift": offsets.logit}
            hour["en_route_shift_min"] = offsets.lost_min
            levels.append(pa.table({name: rows[name] for name in ("flight_date", "horizon_min")} | hour))
    if predictions:
        distinct = pa.concat_tables(levels).group_by(levels[0].column_names, use_threads=False).aggregate([])
        yield pa.concat_tables(predictions), distinct


def _recent_features(job: ScoringJob) -> pa.Table:
    # Guam's morning is the evening before elsewhere. As with the features, the next month is not read.
    last = min(job.days[-1] + timedelta(days=1), last_day(job.month))
    days = job.days[0] - timedelta(days=CUTOFF_READ_DAYS + OFFSET_DAYS + 1), last
    with connect_to_days(job.home, job.target, days) as db:
        PartitionSet.ending(job.home, FEATURES_AT_ANY_TIME, job.month, 1).bind(db)
        create_views(db, "training/recent_outcomes")
        return fetch_table(db, "training/recent_features")
