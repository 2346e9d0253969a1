"""TFT-DCP's assets on real Dagster runs."""

import dagster as dg
import pytest
import torch

from knockon.assets.modelling import retrieval, tft_dcp
from knockon.assets.modelling.replication import replicate
from knockon.assets.modelling.scoring import score
from knockon.assets.modelling.versions import Version, latest_version
from knockon.assets.schema.results import RETRIEVAL_CASES
from knockon.assets.storage.partitions import Slice
from knockon.dagster_project import launch
from knockon.dagster_project.instance import launcher
from knockon.models.tft_dcp.comparison import HindsightPanel
from knockon.models.tft_dcp.panel import OUTCOMES
from tests.futures import NEVER, export
from tests.support import SMALL_MONTHS, build, copy_of, knockon, make_home, published, stored
from tests.tft_dcp.conftest import SPLIT

SETTINGS = """
[tft_dcp]
hidden_size = 32
epochs = 3
ordinary_per_day = 20
analogs_from_p_late = 0.08
comparison_samples = 600
slow_baseline_samples = 256
comparison_rows = 500
"""
DAYS = [str(SPLIT.train_until), str(SPLIT.validate_until)]
KEY = "flight_date, carrier, flight_number, origin, dest"


@pytest.fixture(scope="module")
def home(small_home, tmp_path_factory):
    home = make_home(copy_of(small_home, tmp_path_factory.mktemp("tft") / "home").root, SETTINGS)
    launch.train_and_score(home, SMALL_MONTHS, *DAYS, models=["tft_dcp"])
    return home


def test_each_later_flight_has_a_mean_a_median_and_a_chance(home):
    [(waiting,)] = published(home, f"select count(*) from features where flight_date > '{SPLIT.validate_until}'")
    query = (
        "select model, count(p_late), count(delay_p50_min), count(delay_mean_min), count(delay_p10_min) "
        "from predictions"
    )
    assert published(home, f"{query} join features using ({KEY}, horizon_min, cutoff_utc) group by model") == [
        ("tft_dcp", waiting, waiting, waiting, 0)
    ]


def test_dagster_shows_the_loss_curve_and_beta(home):
    with launcher(home) as (instance, _):
        metadata = instance.get_latest_materialization_event(
            dg.AssetKey("tft_dcp_model")
        ).asset_materialization.metadata
    assert metadata["beta"].value != 1
    assert len(metadata["loss_curve"].records) > 3


def test_the_database_has_every_extreme_case_and_a_bounded_sample_of_the_rest(home):
    cases = f"({Slice.of(home, RETRIEVAL_CASES).select})"
    [(extremes,)] = stored(home, "select count(*) from flights where is_extreme")
    assert stored(home, f"select count(*) from {cases} where dep_delay_min > 180") == [(extremes,)]
    per_day = stored(home, f"select count(*) from {cases} where dep_delay_min <= 180 group by flight_date")
    assert extremes > 5
    assert (len(per_day), max(per_day)) == (25, (20,))


def test_analogs_are_real_flights_that_had_left_and_include_scored_days(home):
    past = " and ".join(f"analog_{name} = flights.{name}" for name in KEY.split(", "))
    query = f"""
        select count(*) = (select count(*) from analogs), count(*) = 5 * (select count(*) from predictions
            where p_late >= 0.08),
            bool_and(dep_utc <= cutoff_utc), bool_and(analog_dep_delay_min = dep_delay_min),
            max(analog_flight_date) > '{SPLIT.validate_until}', bool_and(similarity between -1 and 1.001)
        from analogs join predictions using ({KEY}, horizon_min) join flights on {past}"""
    assert published(home, query) == [(True,) * 6]


def test_the_future_changes_no_earlier_forecast(home, tmp_path):
    moment, trained, forecasts = "2024-03-12 17:10", latest_version(home, tft_dcp.NAME), []
    for name, changed_after in (("same", NEVER), ("changed", moment)):
        source = export(home, tmp_path / name / "source", changed_after, silence=moment)
        world = build(make_home(tmp_path / name / "home"), source, SMALL_MONTHS, ["airport_status", "features"])
        (world.root / "models").symlink_to(home.root / "models")
        retrieval.update(world, tft_dcp.NAME, SMALL_MONTHS)
        score(world, tft_dcp.SCORER, "2024-03")
        query = f"select p_late, delay_p50_min from predictions where model_version = '{trained.name}' and cutoff_utc"
        forecasts.append([stored(world, f"{query} {when} '{moment}'") for when in ("<=", ">")])
    (before, after), (changed_before, changed_after) = forecasts
    assert len(before) > 1000
    assert changed_before == [pytest.approx(row, abs=1e-4) for row in before]
    assert changed_after != [pytest.approx(row, abs=1e-4) for row in after]


def test_a_new_encoder_gets_a_new_database(home, tmp_path):
    copy = make_home(copy_of(home, tmp_path / "home").root, SETTINGS + "seed = 1")
    old, new = latest_version(copy, tft_dcp.NAME).name, tft_dcp.fit(copy, SPLIT)["version"]
    Version(copy, tft_dcp.NAME, new).restore()
    assert retrieval.update(copy, tft_dcp.NAME, SMALL_MONTHS).keys() == {new}
    vectors = [
        stored(copy, f"select vector from ({Slice.of(copy, RETRIEVAL_CASES).by(name).select})") for name in (old, new)
    ]
    assert len(vectors[0]) == len(vectors[1])
    assert vectors[0] != vectors[1]


def test_one_command_compares_the_baselines_and_ablations_on_the_same_rows(home, small_world):
    split = ["--train-until", DAYS[0], "--validate-until", DAYS[1]]
    result = knockon(
        "compare", *SMALL_MONTHS, "--source", small_world, *split, "--papers", "tft_dcp", "--home", home.root
    )
    assert result.returncode == 0, result.stderr
    rows = published(
        home, "select contender, forecasts from model_comparison where metric = 'r2' and horizon_min is null"
    )
    assert {"historical_average", "lstm", "tcn", "ablation_1_dynamic", "ablation_4_full"} <= dict(rows).keys()
    assert len({count for _, count in rows}) == 1
    tested = (
        "select count(p_value), bool_and(low < high) from model_comparison where metric = 'mae' and horizon_min is null"
    )
    assert published(home, tested) == [(len(rows) - 1, True)]
    assert ("airport=ORD",) in published(home, "select distinct slice from comparison_slices")
    assert "ablation_2_retrieval" in result.stdout
    assert ("informer is left out" in result.stderr) != ("informer" in dict(rows))


def test_the_papers_protocol_sees_the_outcome_and_a_forecast_does_not(world):
    _, loaded = world
    flights = loaded.flown(*SPLIT.validation_days)[:50]
    honest, hindsight = (
        panel.batch(flights, torch.ones_like(flights), 14).steps[:, -1, -OUTCOMES]
        for panel in (loaded.panel, HindsightPanel(**vars(loaded.panel)))
    )
    assert not honest.any()
    assert torch.allclose(30 * hindsight.sinh(), loaded.panel.delay_min[flights], rtol=0.01, atol=0.05)


def test_replication_fills_three_columns_and_no_prediction(home, tmp_path):
    copy = copy_of(home, tmp_path / "home")
    replicate(copy, "tft_dcp", SPLIT)
    query = "select published_value, hindsight_value > 0, point_in_time_value > 0 from replication"
    assert stored(copy, f"{query} where (contender, slice, metric) = ('ablation_4_full', 'all', 'mae')") == [
        (3.23, True, True)
    ]
    assert stored(copy, "from predictions order by all") == stored(home, "from predictions order by all")
