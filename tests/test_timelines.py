"""The as-of look-ups, against the definition."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knockon.assets.features.ranks import Ranks
from knockon.assets.features.timelines import States, Totals

SUBJECT = st.sampled_from([None, 1, 2, 3])
STEP = st.shared(st.sampled_from([1, 5, 60, 1440]))
# The wide range makes the set of changes sparse.
MINUTE = st.builds(lambda step, at: at // step * step + 7, STEP, st.integers(-5, 200) | st.integers(-5, 2_000_000))
QUESTIONS = st.lists(st.tuples(SUBJECT | st.just(4), st.integers(-3000, 3000) | MINUTE), min_size=1)


def answers(timeline, questions, measure):
    subjects, minutes = zip(*questions, strict=True)
    rows = timeline.rows_at(timeline.numbers_of(pa.array(subjects, pa.uint64())), np.array(minutes, np.int32))
    return timeline.measures[measure].take(rows).to_pylist()


@given(st.data(), st.sampled_from([1, 64, 65, 5000, 2**21, 2**40]))
def test_ranks_count_the_distinct_members_up_to_a_number(data, size):
    numbers = st.lists(st.integers(0, size - 1) | st.integers(max(0, size - 130), size - 1))
    members, asked = data.draw(numbers), data.draw(numbers)
    asked += [near for member in members for near in (member - 1, member, member + 1) if 0 <= near < size]
    counts = Ranks([np.array(members, np.int64)], size).count_up_to(np.array(asked, np.int64))
    assert counts.tolist() == [sum(member <= number for member in set(members)) for number in asked]


@given(st.lists(st.tuples(SUBJECT, st.none() | MINUTE, MINUTE, st.none() | st.integers(-99, 99))), QUESTIONS)
def test_a_span_counts_from_its_first_minute_to_just_before_its_end(spans, questions):
    questions += [(whose, edge + step) for whose, *edges, _ in spans for edge in edges if edge for step in (-1, 0)]
    kind = pa.struct({"since": pa.int32(), "until": pa.int32(), "sum": pa.int32(), "mean": pa.float32()})
    entries = pa.array([(since, until, value, value) for _, since, until, value in spans], kind)
    timeline = Totals(pa.array([span[0] for span in spans], pa.uint64()), [entries], {"sum", "mean"})
    counted = [
        [
            value
            for whose, since, until, value in spans
            if None not in (whose, since, value) and whose == subject and since <= minute < until
        ]
        for subject, minute in questions
    ]
    assert answers(timeline, questions, "sum") == [sum(values) for values in counted]
    means = [sum(values) / len(values) if values else None for values in counted]
    assert answers(timeline, questions, "mean") == pytest.approx(means)


@given(st.dictionaries(st.tuples(st.integers(1, 3), MINUTE), st.none() | st.booleans()), QUESTIONS)
def test_a_state_stands_until_the_next(states, questions):
    questions += [(whose, minute + step) for whose, minute in states for step in (-1, 0)]
    states |= {(whose, 1440 * 2000 + 7): None for whose, _ in states}
    kind = pa.struct({"since": pa.int32(), "is_fog": pa.bool_()})
    entries = pa.array([(minute, state) for (_, minute), state in states.items()], kind)
    timeline = States(pa.array([whose for whose, _ in states], pa.uint64()), entries)
    latest = [
        max((key for key in states if key[0] == subject and key[1] <= minute), default=None)
        for subject, minute in questions
    ]
    assert answers(timeline, questions, "is_fog") == [states.get(key) for key in latest]
