"""The code versions and data versions that Dagster is given."""

import shutil
from dataclasses import replace

import dagster as dg
import pytest

from knockon.dagster_project import launch
from knockon.dagster_project.definitions import defs
from knockon.dagster_project.instance import open_instance
from knockon.features.derived_tables import MONTHLY
from knockon.schema import FEATURES, FLIGHTS, PREDICTIONS, ROTATIONS
from knockon.storage.partitions import Partition
from knockon.training.registry import DEFAULT
from knockon.training.train import version_for
from knockon.training.versions import latest_version
from tests.support import SMALL_MONTHS, SMALL_SPLIT, a_minute_later, copy_of, revise

FEBRUARY, MARCH = SMALL_MONTHS


def reported(home, asset, month=None):
    """The code version and the data version of the latest materialisation."""
    latest = dg.AssetRecordsFilter(dg.AssetKey(asset), asset_partitions=[month] if month else None)
    with open_instance(home) as instance:
        [record] = instance.fetch_materializations(latest, limit=1).records
    tags = record.asset_materialization.tags
    return tags["dagster/code_version"], tags["dagster/data_version"]


def stamped(home, table, month, owner=""):
    return str(table.code_version), Partition(home, table, month, owner).stamp.output_hash


def with_features_declared_as(table):
    [derivation] = [each for each in MONTHLY if FEATURES in each.tables]
    return replace(derivation, tables=(table,))


def test_every_table_and_model_has_a_code_version():
    nodes = defs().resolve_asset_graph().asset_nodes
    assert {node.key.to_user_string() for node in nodes if not node.code_version} == {
        "warehouse",
        "report",
        "model_results",
    }


def test_each_month_of_a_range_is_reported_with_its_own_stamp(trained_home):
    for table in (FLIGHTS, ROTATIONS, FEATURES):
        for month in SMALL_MONTHS:
            assert reported(trained_home, table.name, month) == stamped(trained_home, table, month)
    assert reported(trained_home, "default_predictions", MARCH) == stamped(trained_home, PREDICTIONS, MARCH, "default")


def test_a_model_is_reported_with_the_name_of_its_version(trained_home):
    version = latest_version(trained_home, "default")
    assert reported(trained_home, "default_model") == (str(DEFAULT.code_version), version.name)


@pytest.mark.slow
def test_a_later_month_that_a_run_rebuilds_is_reported_too(small_home, small_world, tmp_path):
    home, source = copy_of(small_home, tmp_path / "home"), shutil.copytree(small_world, tmp_path / "source")
    revise(source, FEBRUARY, a_minute_later)
    launch.ingest(home, [FEBRUARY], source)
    assert reported(home, "features", MARCH) == stamped(home, FEATURES, MARCH)
    assert reported(home, "features", MARCH) != reported(small_home, "features", MARCH)


def test_a_new_description_rebuilds_nothing(small_home, tmp_path):
    reworded = replace(FEATURES, columns=tuple(replace(column, meaning="Reworded") for column in FEATURES.columns))
    assert not with_features_declared_as(reworded).build(copy_of(small_home, tmp_path / "home"), MARCH)


def test_a_new_code_version_rebuilds_the_table_but_retrains_nothing_if_its_rows_are_the_same(trained_home, tmp_path):
    home = copy_of(trained_home, tmp_path / "home")
    assert with_features_declared_as(replace(FEATURES, code_version=FEATURES.code_version + 1)).build(home, MARCH)
    assert version_for(home, DEFAULT, SMALL_SPLIT) == latest_version(home, "default")
