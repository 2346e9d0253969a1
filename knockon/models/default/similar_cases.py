"""Past flights that were forecast as this one is, for like reasons."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from knockon.models.inputs import Floats, Indices, compress, numbers

CASES_FILE, VECTORS_FILE = "cases.parquet", "case_vectors.npy"
CASES, SHOWN = 40_000, 5
CANDIDATES = 200  # the nearest so many are searched for distinct flights
FORECAST_COLUMNS = ("delay_p50_min", "delay_mean_min")
FORECAST_WEIGHT = 2  # of a difference between the forecasts, against the cosine of the network's vectors


def choose_cases(median_min: Floats) -> Indices:
    """Rows spread over the forecasts, so that long ones have cases too. Their outcomes play no part."""
    level = (compress(median_min) * 8).round()
    by_level = np.argsort(level, kind="stable")
    place = np.empty(len(level))
    place[by_level] = np.arange(len(level)) - level[by_level].searchsorted(level[by_level])
    return np.sort(np.argsort(place, kind="stable")[:CASES])


@dataclass(frozen=True)
class Cases:
    flights: pa.Table  # the key, `sched_dep_utc`, `dep_delay_min`, and what was forecast
    vectors: Floats

    def most_similar(self, vectors: Floats, forecasts: pa.Table) -> list[pa.Table]:
        """For each forecast, some distinct flights, the most similar first."""
        similarity = vectors @ self.vectors.T
        for name in set(FORECAST_COLUMNS) & set(self.flights.column_names):
            wanted, stored = (compress(numbers(table, name)) for table in (forecasts, self.flights))
            similarity -= FORECAST_WEIGHT * abs(wanted[:, None] - stored)
        # A flight that left sooner than this one has already waited is no precedent.
        similarity -= np.where(
            numbers(self.flights, "dep_delay_min") <= -numbers(forecasts, "horizon_min")[:, None], 100, 0
        )
        count = min(CANDIDATES, self.flights.num_rows)
        return [self._distinct(row, np.argpartition(-row, count - 1)[:count]) for row in similarity]

    def _distinct(self, similarity: Floats, candidates: Indices) -> pa.Table:
        """A flight can be stored at several lead times."""
        found = self.flights.take(candidates[np.argsort(-similarity[candidates], kind="stable")])
        keys = zip(*(found[name].to_pylist() for name in ("sched_dep_utc", "carrier", "flight_number")), strict=True)
        firsts = {key: index for index, key in reversed(list(enumerate(keys)))}
        return found.take(sorted(firsts.values())[:SHOWN])

    def left_by(self, moment: np.datetime64) -> "Cases":
        delay = self.flights["dep_delay_min"].to_numpy().astype("timedelta64[m]")
        is_known = self.flights["sched_dep_utc"].to_numpy() + delay <= moment
        return Cases(self.flights.filter(is_known), self.vectors[is_known])

    def save(self, folder: Path) -> None:
        pyarrow.parquet.write_table(self.flights, folder / CASES_FILE)
        np.save(folder / VECTORS_FILE, self.vectors.astype(np.float16))

    @classmethod
    def load(cls, folder: Path) -> "Cases":
        return cls(pyarrow.parquet.read_table(folder / CASES_FILE), np.load(folder / VECTORS_FILE).astype(np.float32))
