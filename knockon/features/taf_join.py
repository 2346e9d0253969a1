"""The inputs that come from TAFs. Unlike the other look-ups, each has two times: the cutoff, and the hour forecast."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.features.rank_index import Int64s
from knockon.features.taf_timeline import Floats, TafTimeline
from knockon.features.timelines import Int32s
from knockon.schema.taf_inputs import TAF_AGE, TAF_INPUTS, TAF_MEASURES
from knockon.storage.database import fetch_table


class Place(NamedTuple):
    """For each flight, some airports whose forecasts are averaged, and the scheduled moment that matters there."""

    codes: list[Int64s]
    moment: Int32s
    is_ahead: bool = True  # the moment moves on with the cutoff once it has passed


class TafJoin:
    def __init__(self, db: DuckDBPyConnection, flights: dict[str, pa.Array]) -> None:
        """`flights` has the columns of flight_cutoffs.sql."""
        self._places: dict[str, Place] = {}
        if not (hours := fetch_table(db, "features/taf_hours")).num_rows:
            return
        self._timeline = timeline = TafTimeline(hours)
        related = fetch_table(db, "features/related_airports").combine_chunks()

        def one(key: str) -> list[Int64s]:
            return [timeline.codes_of(flights[key])]

        def several(key: str) -> list[Int64s]:
            rows = pc.index_in(flights[key], related["by_day"])
            return [timeline.codes_of(each.take(rows)) for each in related.drop_columns("by_day").columns]

        def departure_of(leg: str) -> Int32s:
            return np.asarray(pc.struct_field(flights[leg], "sched_dep").fill_null(0).to_numpy())

        departure = flights["sched_dep"].to_numpy()
        self._places = {
            "origin": Place(one("by_origin"), departure),
            "dest": Place(one("by_dest"), departure + flights["sched_block_min"].to_numpy()),
            "prev1": Place(one("by_upline"), departure_of("prev1"), is_ahead=False),
            "prev2": Place(one("by_upline2"), departure_of("prev2"), is_ahead=False),
            "nearby": Place(several("by_origin_day"), departure),
            "hubs": Place(several("by_carrier_day"), departure),
        }

    def columns(self, flights: Int64s, cutoff: Int32s) -> dict[str, pa.Array]:
        if not self._places:
            return dict.fromkeys(
                (column.name for column in (*TAF_INPUTS, TAF_AGE)), pa.nulls(len(cutoff), pa.float32())
            )
        timeline, columns = self._timeline, {}
        for name, place in self._places.items():
            moment = np.maximum(place.moment[flights], cutoff) if place.is_ahead else place.moment[flights]
            cells = [timeline.cells(codes[flights], cutoff, moment) for codes in place.codes]
            for measure in TAF_MEASURES[name]:
                columns[f"{name}_taf_{measure}"] = _mean([timeline.values(measure, each) for each in cells])
            if name == "origin":
                age = (cutoff - timeline.issued(cells[0])).astype(np.float32)
                columns[TAF_AGE.name] = np.where(np.isnan(columns["origin_taf_severity"]), np.nan, age)
        return {name: pa.array(values, from_pandas=True) for name, values in columns.items()}


def _mean(values: list[Floats]) -> Floats:
    """Of those that are known."""
    if len(values) == 1:
        return values[0]
    stacked = np.stack(values)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(stacked, axis=0) / np.isfinite(stacked).sum(axis=0), np.float32)
