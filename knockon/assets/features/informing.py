"""Each flight at each of its cutoffs, with its plan and with what the timelines held by then."""

from collections.abc import Callable, Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.assets.features.lookups import LOOKUPS, column_name
from knockon.assets.features.ranks import Numbers
from knockon.assets.features.timelines import Timeline
from knockon.assets.gathering import Values
from knockon.assets.storage.engine import ROW_GROUP, query


@dataclass(frozen=True)
class Question:
    timeline: Timeline
    subjects: Numbers  # one for each flight
    answers: dict[str, Values]


@dataclass(frozen=True)
class Informer:
    order: Numbers
    cutoffs: pa.ListArray
    plans: dict[str, Callable[[Numbers], pa.Array]]
    questions: list[Question]

    @classmethod
    def of(cls, db: DuckDBPyConnection, wanted: Container[str]) -> "Informer":
        """Columns that are not wanted are never made."""
        with ThreadPoolExecutor(2) as pool:
            building = []
            for source, lookups in groupby(LOOKUPS, lambda lookup: lookup.source):
                entries = _fetch(db, source)
                building += [pool.submit(lookup.build, entries, wanted) for lookup in lookups]
            asked = _fetch(db, "asked")
        questions = []
        for lookup, built in zip(LOOKUPS, building, strict=True):
            timeline = built.result()
            for column, role in lookup.asking.items():
                named = {column_name(role, measure): values for measure, values in timeline.measures.items()}
                answers = {name: values for name, values in named.items() if name in wanted}
                questions.append(Question(timeline, timeline.numbers_of(asked[column]), answers))
        plans = {name: _taker(column) for name, column in asked.items() if name in wanted}
        return cls(np.argsort(asked["place"].to_numpy(), kind="stable"), asked["cutoff_list"], plans, questions)

    def batches(self) -> Iterator[pa.RecordBatch]:
        size = ROW_GROUP // (pc.max(self.cutoffs.value_lengths()).as_py() or 1)
        return (self.rows(self.order[start : start + size]) for start in range(0, len(self.order), size))

    def rows(self, flights: Numbers) -> pa.RecordBatch:
        cutoffs = self.cutoffs.take(flights)
        whose, minutes = flights[cutoffs.value_parent_indices().to_numpy()], cutoffs.flatten().to_numpy()
        columns = {name: take(whose) for name, take in self.plans.items()} | {"cutoff": minutes}
        for question in self.questions:
            found = question.timeline.rows_at(question.subjects[whose], minutes)
            columns |= {name: values.take(found) for name, values in question.answers.items()}
        return pa.record_batch(columns)


def _fetch(db: DuckDBPyConnection, name: str) -> dict[str, pa.Array]:
    rows = db.sql(query(f"features/{name}")).to_arrow_table(ROW_GROUP)
    return {name: rows[name].combine_chunks() for name in rows.schema.names}


def _taker(column: pa.Array) -> Callable[[Numbers], pa.Array]:
    if pa.types.is_string(column.type):  # as codes, text is many times quicker to repeat and to store
        coded = column.dictionary_encode()
        codes = Values.of(coded.indices)
        return lambda rows: pa.DictionaryArray.from_arrays(codes.take(rows), coded.dictionary, safe=False)
    if not pa.types.is_struct(column.type):
        return Values.of(column).take
    fields = [Values.of(field) for field in column.flatten()]
    return lambda rows: pa.StructArray.from_arrays([field.take(rows) for field in fields], column.type.names)
