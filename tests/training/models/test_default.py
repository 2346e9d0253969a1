import re

import numpy as np
import pytest

from knockon.models.traits import Source
from knockon.schema import FEATURES
from knockon.schema.inputs import INPUT_TRAITS
from knockon.storage.database import connect
from knockon.storage.partitions import PartitionSet
from knockon.training.models import default_scoring
from knockon.training.registry import DEFAULT
from knockon.training.scoring import score
from knockon.training.versions import latest_version
from tests.changed_future import NEVER, export_changed_after
from tests.support import SMALL_MONTHS, build, make_home, published, stored

DERIVED = ["airport_status", "features"]


@pytest.fixture(scope="module")
def model(trained_home):
    return default_scoring.load(latest_version(trained_home, "default"))


def features_of(home):
    with connect(home) as db:
        return db.sql(f"{PartitionSet.of(home, FEATURES, '2024-03').select} order by all").to_arrow_table()


@pytest.mark.parametrize("metric", ["interval_coverage", "arr_interval_coverage"])
def test_the_range_holds_about_four_in_five_delays(trained_home, metric):
    query = f"select value from metrics where (slice, horizon_min, metric) = ('all', 15, '{metric}')"
    [(coverage,)] = published(trained_home, query)
    assert 0.7 < coverage < 0.92


def test_the_cancellation_trees_read_no_input_that_comes_from_tails(model):
    independent = [name for name in model.inputs.names if Source.TAILS not in INPUT_TRAITS[name].sources]
    assert model.trees.cancellation.num_features() == len(independent) < len(model.inputs.names)


def test_attributions_add_up_to_the_networks_forecast(model, trained_home):
    matrix = model.matrix(features_of(trained_home))
    by_network, *_ = model.logits(matrix, np.zeros(len(matrix)))
    assert by_network.std() > 0.3
    assert np.ptp(by_network - model.attributions(matrix).sum(axis=1)) < 1e-3


def test_a_very_late_aircraft_is_the_first_reason(trained_home):
    query = (
        "select reasons, ready_delay_min from predictions join features using (flight_date, carrier, flight_number, "
        "origin, dest, horizon_min) order by ready_delay_min desc limit 1"
    )
    [(reasons, ready)] = published(trained_home, query)
    assert re.match(rf"inbound Z\d+ from \w+ [\w ]+, and the aircraft should be ready {ready} min late \(\+", reasons)


def test_the_trees_never_lower_a_forecast_for_more_delay_elsewhere(model, trained_home):
    matrix = model.matrix(features_of(trained_home))
    worse = matrix + np.array(model.groups.effects, np.float32)
    change = model.logits(worse, shift := np.zeros(len(matrix)))[1] - model.logits(matrix, shift)[1]
    assert change.min() > -1e-6
    assert change.max() > 0.1


def test_the_future_changes_no_earlier_logit_offset(trained_home, tmp_path):
    moment, forecasts = "2024-03-12 17:10", []
    for name, changed_after in (("same", NEVER), ("changed", moment)):
        source = export_changed_after(trained_home, tmp_path / name / "source", changed_after, silence=moment)
        world = build(make_home(tmp_path / name / "home"), source, SMALL_MONTHS, DERIVED)
        (world.root / "models").symlink_to(trained_home.root / "models")
        score(world, DEFAULT, "2024-03")
        assert stored(world, "select count(*) > 0 from forecast_levels where shift != 0") == [(True,)]
        query = "select p_late, delay_mean_min, p_cancel from predictions where cutoff_utc"
        forecasts.append([np.array(stored(world, f"{query} {when} '{moment}'")) for when in ("<=", ">")])
    (before, after), (changed_before, changed_after) = forecasts
    assert len(before) > 1000
    np.testing.assert_allclose(changed_before, before, atol=1e-4)
    assert after.shape != changed_after.shape or not np.allclose(after, changed_after)


def test_arrivals_are_ranked_and_follow_the_departures(trained_home):
    query = "select value from metrics where (slice, horizon_min, metric) = ('all', 15, 'arr_auc')"
    assert published(trained_home, query)[0][0] > 0.6
    query = "select corr(delay_mean_min, arr_delay_mean_min), max(abs(arr_delay_mean_min - delay_mean_min))"
    [(correlation, largest_gap)] = published(trained_home, f"{query} from predictions")
    assert correlation > 0.9
    assert largest_gap < 30
