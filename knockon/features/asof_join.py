"""Join each flight, at each of its cutoffs, to what every timeline held at that minute."""

from collections.abc import Callable, Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.features.lookups import LOOKUPS
from knockon.features.rank_index import Int64s
from knockon.features.taf_join import TafJoin
from knockon.features.timelines import Timeline
from knockon.schema.columns import prefixed
from knockon.storage.arrow_columns import MaskedColumn
from knockon.storage.database import query
from knockon.storage.parquet import ROW_GROUP


@dataclass(frozen=True)
class JoinedTimeline:
    timeline: Timeline
    key_codes: Int64s  # one for each flight
    columns: dict[str, MaskedColumn]  # the timeline's measures, under their names in the result


@dataclass(frozen=True)
class AsOfJoin:
    flight_order: Int64s
    cutoffs: pa.ListArray  # a list for each flight
    flight_columns: dict[str, Callable[[Int64s], pa.Array]]  # each takes its values for the given flights
    joined: list[JoinedTimeline]
    tafs: TafJoin

    @classmethod
    def prepare(cls, db: DuckDBPyConnection, wanted: Container[str]) -> AsOfJoin:
        """Columns that are not wanted are never computed."""
        with ThreadPoolExecutor(2) as pool:
            timelines = []
            for name, lookups in groupby(LOOKUPS, lambda lookup: lookup.query):
                rows = _fetch_columns(db, name)
                timelines += [pool.submit(lookup.timeline, rows, wanted) for lookup in lookups]
            flights = _fetch_columns(db, "features/flight_cutoffs")
        joined = []
        for lookup, future in zip(LOOKUPS, timelines, strict=True):
            timeline = future.result()
            for key_column, prefix in lookup.prefixes.items():
                named = {prefixed(prefix, measure): values for measure, values in timeline.measures.items()}
                columns = {name: values for name, values in named.items() if name in wanted}
                joined.append(JoinedTimeline(timeline, timeline.codes_of(flights[key_column]), columns))
        flight_columns = {name: _take_function(column) for name, column in flights.items() if name in wanted}
        order = np.argsort(flights["sort_key"].to_numpy())
        return cls(order, flights["cutoff_list"], flight_columns, joined, TafJoin(db, flights))

    @property
    def schema(self) -> pa.Schema:
        return self._rows(self.flight_order[:0]).schema

    def batches(self) -> Iterator[pa.RecordBatch]:
        flights_per_batch = ROW_GROUP // (pc.max(self.cutoffs.value_lengths()).as_py() or 1)
        for start in range(0, len(self.flight_order), flights_per_batch):
            yield self._rows(self.flight_order[start : start + flights_per_batch])

    def _rows(self, flights: Int64s) -> pa.RecordBatch:
        cutoffs = self.cutoffs.take(flights)
        flight_of_row, minutes = flights[cutoffs.value_parent_indices().to_numpy()], cutoffs.flatten().to_numpy()
        columns = {name: take(flight_of_row) for name, take in self.flight_columns.items()} | {"cutoff": minutes}
        for each in self.joined:
            found = each.timeline.rows_at(each.key_codes[flight_of_row], minutes)
            columns |= {name: values.take(found) for name, values in each.columns.items()}
        return pa.record_batch(columns | self.tafs.columns(flight_of_row, minutes))


def _fetch_columns(db: DuckDBPyConnection, query_name: str) -> dict[str, pa.Array]:
    rows = db.sql(query(query_name)).to_arrow_table(ROW_GROUP)
    return {name: rows[name].combine_chunks() for name in rows.schema.names}


def _take_function(column: pa.Array) -> Callable[[Int64s], pa.Array]:
    if pa.types.is_string(column.type):  # dictionary codes are many times quicker to repeat and to store than text
        encoded = column.dictionary_encode()
        codes = MaskedColumn.of(encoded.indices)
        return lambda rows: pa.DictionaryArray.from_arrays(codes.take(rows), encoded.dictionary, safe=False)
    if pa.types.is_struct(column.type):
        fields = [MaskedColumn.of(field) for field in column.flatten()]
        return lambda rows: pa.StructArray.from_arrays([field.take(rows) for field in fields], column.type.names)
    return MaskedColumn.of(column).take
