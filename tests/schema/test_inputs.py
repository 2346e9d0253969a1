"""Each input's declaration says what it is made from. These tests take that data away, and see what changes."""

import shutil

import pytest

from knockon.models.traits import Source
from knockon.schema import FEATURES, FLIGHTS
from knockon.schema.inputs import EN_ROUTE_INPUTS, EXTRA_INPUTS, INPUT_TRAITS, PAPER_INPUTS
from knockon.storage.database import connect
from knockon.storage.partitions import PartitionSet
from tests.support import SMALL_MONTHS, build, make_home, revise


def features_of(home):
    with connect(home) as db:
        return db.sql(f"{PartitionSet.of(home, FEATURES).select} order by all").to_arrow_table()


def blank_tails(source):
    for month in SMALL_MONTHS:
        revise(source, month, lambda rows: [row | {"Tail_Number": ""} for row in rows])


def remove_weather(source):
    shutil.rmtree(source / "v2")


def remove_tafs(source):
    shutil.rmtree(source / "taf")


@pytest.mark.parametrize(
    ("kind", "take_away"), [(Source.TAFS, remove_tafs), (Source.TAILS, blank_tails), (Source.WEATHER, remove_weather)]
)
def test_every_input_that_changes_without_a_source_declares_it(small_home, small_world, tmp_path, kind, take_away):
    take_away(source := shutil.copytree(small_world, tmp_path / "source"))
    complete = features_of(small_home)
    lacking = features_of(build(make_home(tmp_path / "home"), source, SMALL_MONTHS, ["airport_status", "features"]))
    stored = {name: traits for name, traits in INPUT_TRAITS.items() if name in complete.column_names}
    changed = {name for name in stored if complete[name] != lacking[name]}
    # The simulator writes no taxi times or gusts, so those inputs are null either way.
    declared = {
        name
        for name, traits in stored.items()
        if kind in traits.sources and complete[name].null_count < complete.num_rows
    }
    assert changed == declared


def test_every_input_has_its_traits():
    assert [column.name for column in (*PAPER_INPUTS, *EXTRA_INPUTS, *EN_ROUTE_INPUTS) if column.traits is None] == []


def test_features_hold_no_outcome():
    outcomes = {column.name for column in FLIGHTS.columns if "schedule" not in column.known} | {"is_swapped"}
    assert "dep_delay_min" in outcomes
    assert not outcomes & {column.name for column in FEATURES.columns}
