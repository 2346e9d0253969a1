"""TFT-DCP's retrieval database and its papers' tables. Whatever imports torch runs in a process of its own."""

from importlib import import_module

import dagster as dg
import pytest

from knockon.dagster_project.instance import open_instance
from knockon.schema.predictions import RETRIEVAL_CASES
from knockon.storage.partitions import PartitionSet
from knockon.training.case_index import update_index
from knockon.training.papers.replication import replicate
from knockon.training.registry import TFT_DCP
from knockon.training.train import run_step, version_for
from knockon.training.versions import Version, latest_version
from tests.support import (
    QUICK_MODELS,
    SMALL_MONTHS,
    SMALL_SPLIT,
    copy_of,
    in_own_process,
    knockon,
    make_home,
    published,
    stored,
)

pytestmark = pytest.mark.slow
KEY = "flight_date, carrier, flight_number, origin, dest"


@pytest.fixture(scope="module")
def home(home_with_model):
    return home_with_model("tft_dcp")


def test_it_gives_a_mean_and_a_median_but_no_range(home):
    query = "select count(delay_p50_min) / count(*), count(delay_mean_min) / count(*), count(delay_p10_min)"
    assert published(home, f"{query} from predictions") == [(1, 1, 0)]


def test_dagster_shows_the_loss_curve_and_beta(home):
    with open_instance(home) as instance:
        event = instance.get_latest_materialization_event(dg.AssetKey("tft_dcp_model"))
    metadata = event.asset_materialization.metadata
    assert metadata["beta"].value != 1
    assert len(metadata["loss_curve"].records) > 3


def test_the_database_has_every_extreme_case_and_a_bounded_sample_of_the_rest(home):
    cases = f"({PartitionSet.of(home, RETRIEVAL_CASES).select})"
    [(extremes,)] = stored(home, "select count(*) from flights where is_extreme")
    assert extremes > 5
    assert stored(home, f"select count(*) from {cases} where dep_delay_min > 180") == [(extremes,)]
    per_day = stored(home, f"select count(*) from {cases} where dep_delay_min <= 180 group by flight_date")
    assert len(per_day) == 25
    assert max(per_day) == (20,)


def test_analogs_are_real_flights_that_had_left_and_include_scored_days(home):
    past = " and ".join(f"analog_{name} = flights.{name}" for name in KEY.split(", "))
    [(joined, not_left, wrong_delays, last_day, impossible_similarities)] = published(
        home,
        "select count(*), count(*) filter (dep_utc > cutoff_utc), "
        "count(*) filter (analog_dep_delay_min != dep_delay_min), max(analog_flight_date), "
        "count(*) filter (similarity not between -1 and 1.001) "
        f"from analogs join predictions using ({KEY}, horizon_min) join flights on {past}",
    )
    assert published(home, "select count(*) from analogs") == [(joined,)]
    assert published(home, "select 5 * count(*) from predictions where p_late >= 0.08") == [(joined,)]
    assert not_left == 0
    assert wrong_delays == 0
    assert last_day > SMALL_SPLIT.validate_until
    assert impossible_similarities == 0


def retrain_and_index(home):
    name = run_step(home, TFT_DCP, TFT_DCP.steps[0], SMALL_SPLIT)["version"]
    Version(home, TFT_DCP.name, name).restore()
    return name, [version.name for version in update_index(home, TFT_DCP, SMALL_MONTHS)]


def test_a_new_encoder_gets_a_new_database(home, tmp_path):
    copy = make_home(copy_of(home, tmp_path / "home").root, QUICK_MODELS + "seed = 1")
    old = latest_version(copy, TFT_DCP.name).name
    new, indexed = in_own_process(retrain_and_index, copy)
    assert indexed == [new]
    old_vectors, new_vectors = (
        stored(copy, f"select vector from ({PartitionSet.of(copy, RETRIEVAL_CASES).owned_by(name).select})")
        for name in (old, new)
    )
    assert len(old_vectors) == len(new_vectors)
    assert old_vectors != new_vectors


def test_one_command_compares_the_baselines_and_ablations_on_the_same_rows(home, small_world, tmp_path):
    copy = copy_of(home, tmp_path / "home")
    split = ["--train-until", SMALL_SPLIT.train_until, "--validate-until", SMALL_SPLIT.validate_until]
    result = knockon(
        "compare", *SMALL_MONTHS, "--source", small_world, *split, "--papers", "tft_dcp", "--home", copy.root
    )
    assert result.returncode == 0, result.stderr
    overall = "from model_comparison where horizon_min is null"
    sizes = dict(published(copy, f"select contender, forecasts {overall} and metric = 'r2'"))
    assert {"historical_average", "lstm", "tcn", "ablation_1_dynamic", "ablation_4_full"} <= sizes.keys()
    assert len(set(sizes.values())) == 1
    assert published(copy, f"select count(p_value) {overall} and metric = 'mae'") == [(len(sizes) - 1,)]
    assert published(copy, f"select bool_and(low < high) {overall} and metric = 'mae'") == [(True,)]
    assert ("airport=ORD",) in published(copy, "select distinct slice from comparison_slices")
    tested = dict(published(copy, f"select contender, against {overall} and metric = 'mae'"))
    assert tested["extended"] == "ablation_4_full"
    parts = ("case_outcomes", "tafs", "default_inputs", "retrieval")
    assert {name for name in tested if tested[name] == "extended"} == {f"extended_without_{part}" for part in parts}
    assert published(copy, f"select count(distinct value) {overall} and metric = 'rmse'") == [(len(sizes),)]
    by_period = "select count(difference) from comparison_slices where (slice, metric) = ('period=normal', 'mae')"
    assert published(copy, by_period) == [(len(sizes) - 1,)]
    assert "ablation_2_retrieval" in result.stdout
    assert ("informer is left out" in result.stderr) != ("informer" in sizes)


def test_replication_fills_three_columns_and_no_prediction(home, tmp_path):
    copy = copy_of(home, tmp_path / "home")
    in_own_process(replicate, copy, "tft_dcp", SMALL_SPLIT)
    [(published_mae, hindsight_mae, point_in_time_mae)] = stored(
        copy,
        "select published_value, hindsight_value, point_in_time_value from replication "
        "where (contender, slice, metric) = ('ablation_4_full', 'all', 'mae')",
    )
    assert published_mae == 3.23
    assert hindsight_mae > 0
    assert point_in_time_mae > 0
    assert stored(copy, "from predictions order by all") == stored(home, "from predictions order by all")


def train_where_a_gpu_seems_to_be(home):
    from knockon.models import devices

    # The model's own module has its name for the real function already, so the training itself stays on the CPU.
    import_module("knockon.models.tft_dcp.model")
    devices.choose_device = lambda *_: "a GPU"
    return run_step(home, TFT_DCP, TFT_DCP.steps[0], SMALL_SPLIT)["version"]


def test_a_version_that_the_cpu_cut_short_is_trained_again_on_a_gpu(small_home, tmp_path):
    settings = f"{QUICK_MODELS}cpu_samples = 600\n"
    home = make_home(copy_of(small_home, tmp_path / "home").root, settings)
    short = in_own_process(run_step, home, TFT_DCP, TFT_DCP.steps[0], SMALL_SPLIT)["version"]
    home = make_home(home.root, f'{settings}device = "cpu"')
    assert version_for(home, TFT_DCP, SMALL_SPLIT).name == short
    assert in_own_process(train_where_a_gpu_seems_to_be, home) == f"{short}-full"
    assert version_for(home, TFT_DCP, SMALL_SPLIT).name == f"{short}-full"
