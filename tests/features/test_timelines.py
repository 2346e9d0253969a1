"""The as-of look-ups, against the definition."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knockon.features.rank_index import RankIndex
from knockon.features.timelines import LatestValues, WindowAggregates

KEY = st.sampled_from([None, 1, 2, 3])
STEP = st.shared(st.sampled_from([1, 5, 60, 1440]))
# The wide range makes the set of changes sparse.
MINUTE = st.builds(lambda step, at: at // step * step + 7, STEP, st.integers(-5, 200) | st.integers(-5, 2_000_000))
LOOKUPS = st.lists(st.tuples(KEY | st.just(4), st.integers(-3000, 3000) | MINUTE), min_size=1)


def look_up(timeline, lookups, measure):
    keys, minutes = zip(*lookups, strict=True)
    rows = timeline.rows_at(timeline.codes_of(pa.array(keys, pa.uint64())), np.array(minutes, np.int32))
    return timeline.measures[measure].take(rows).to_pylist()


@given(st.data(), st.sampled_from([1, 64, 65, 5000, 2**21, 2**40]))
def test_ranks_count_the_distinct_members_up_to_a_number(data, size):
    numbers = st.lists(st.integers(0, size - 1) | st.integers(max(0, size - 130), size - 1))
    members, queries = data.draw(numbers), data.draw(numbers)
    queries += [near for member in members for near in (member - 1, member, member + 1) if 0 <= near < size]
    counts = RankIndex([np.array(members, np.int64)], size).count_up_to(np.array(queries, np.int64))
    assert counts.tolist() == [sum(member <= number for member in set(members)) for number in queries]


@given(st.lists(st.tuples(KEY, st.none() | MINUTE, MINUTE, st.none() | st.integers(-99, 99))), LOOKUPS)
def test_an_interval_counts_from_its_first_minute_to_just_before_its_end(intervals, lookups):
    lookups += [(key, edge + step) for key, *edges, _ in intervals for edge in edges if edge for step in (-1, 0)]
    kind = pa.struct({"since": pa.int32(), "until": pa.int32(), "sum": pa.int32(), "mean": pa.float32()})
    entries = pa.array([(since, until, value, value) for _, since, until, value in intervals], kind)
    timeline = WindowAggregates(
        pa.array([interval[0] for interval in intervals], pa.uint64()), [entries], {"sum", "mean"}
    )
    counted = [
        [
            value
            for key, since, until, value in intervals
            if None not in (key, since, value) and key == looked_up and since <= minute < until
        ]
        for looked_up, minute in lookups
    ]
    assert look_up(timeline, lookups, "sum") == [sum(values) for values in counted]
    means = [sum(values) / len(values) if values else None for values in counted]
    assert look_up(timeline, lookups, "mean") == pytest.approx(means)


@given(st.dictionaries(st.tuples(st.integers(1, 3), MINUTE), st.none() | st.booleans()), LOOKUPS)
def test_a_state_holds_until_the_next(states, lookups):
    lookups += [(key, minute + step) for key, minute in states for step in (-1, 0)]
    states |= {(key, 1440 * 2000 + 7): None for key, _ in states}
    kind = pa.struct({"since": pa.int32(), "is_fog": pa.bool_()})
    entries = pa.array([(minute, state) for (_, minute), state in states.items()], kind)
    timeline = LatestValues(pa.array([key for key, _ in states], pa.uint64()), entries)
    latest = [
        max((each for each in states if each[0] == looked_up and each[1] <= minute), default=None)
        for looked_up, minute in lookups
    ]
    assert look_up(timeline, lookups, "is_fog") == [states.get(key) for key in latest]
