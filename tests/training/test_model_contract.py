"""What every model in the registry must do."""

from dataclasses import replace

import numpy as np
import pytest

from knockon.errors import UserError
from knockon.models.target import Target
from knockon.schema.predictions import FORECASTS
from knockon.storage.settings import Settings
from knockon.training.case_index import update_index
from knockon.training.registry import MODELS
from knockon.training.scoring import score
from knockon.training.train import run_step, version_for
from knockon.training.versions import latest_version
from tests.changed_future import NEVER, export_changed_after
from tests.support import (
    QUICK_MODELS,
    SMALL_MONTHS,
    SMALL_SPLIT,
    build,
    copy_of,
    in_own_process,
    make_home,
    published,
    stored,
)

PLAIN_FORMATS = {".json", ".cbm", ".ubj", ".npy", ".npz", ".parquet"}
MOMENT = "2024-03-12 17:10"
KEY = "flight_date, carrier, flight_number, origin, dest, horizon_min, cutoff_utc"
NUMBERS = [column.name for column in FORECASTS if column.type == "double"]


@pytest.fixture(params=[pytest.param(name, marks=[] if name == "default" else pytest.mark.slow) for name in MODELS])
def model(request):
    return MODELS[request.param]


@pytest.fixture
def home(model, home_with_model):
    return home_with_model(model.name)


@pytest.fixture(scope="module")
def two_futures(small_home, tmp_path_factory):
    """Two homes that are the same up to the moment, and differ after it."""
    homes = []
    for changed_after in (NEVER, MOMENT):
        folder = tmp_path_factory.mktemp("future")
        source = export_changed_after(small_home, folder / "source", changed_after, silence=MOMENT)
        homes.append(build(make_home(folder / "home"), source, SMALL_MONTHS, ["airport_status", "features"]))
    return homes


def train_step(home, name, step):
    run_step(home, MODELS[name], MODELS[name].steps[step], SMALL_SPLIT)


def score_march(homes, name):
    for home in homes:
        update_index(home, MODELS[name], SMALL_MONTHS)
        score(home, MODELS[name], "2024-03")


def test_it_has_a_section_in_the_settings(model):
    assert model.name in Settings.model_fields


def test_it_forecasts_each_waiting_flight_after_its_data_once_and_no_other(home):
    expected = f"select {KEY} from features where flight_date > '{SMALL_SPLIT.validate_until}' order by all"
    assert published(home, f"select {KEY} from predictions order by all") == published(home, expected)


def test_each_of_its_outputs_is_given_for_every_flight(model, home):
    outputs = [column.name for column in FORECASTS if column.name != "absorb_score"]  # that one needs an inbound
    [(rows, *counts)] = published(home, f"select count(*), count(columns({outputs})) from predictions")
    assert set(counts) <= {0, rows}
    assert counts[outputs.index(model.target.p_late)] == rows


def test_its_chances_are_chances_and_beat_guessing(home):
    [extremes] = published(home, "select min(columns('^p_')), max(columns('^p_')) from predictions")
    assert all(0 <= chance <= 1 for chance in extremes if chance is not None)
    [(auc,)] = published(home, "select value from metrics where (slice, horizon_min, metric) = ('all', 15, 'auc')")
    assert auc > 0.6


def test_it_is_stored_in_parts_and_without_pickle(model, home):
    version = latest_version(home, model.name)
    assert {path.name for path in version.folder.glob("[a-z]*")} == {"model.json", *(step.part for step in model.steps)}
    assert {path.suffix for path in version.folder.glob("[a-z]*/*")} <= PLAIN_FORMATS


def test_the_same_request_trains_nothing_again(model, home, tmp_path):
    copy = copy_of(home, tmp_path / "home")
    for step in model.steps:
        never_trains = replace(step, train=lambda *_: pytest.fail("trained again"))
        steps = tuple(never_trains if each is step else each for each in model.steps)
        summary = run_step(copy, replace(model, steps=steps), never_trains, SMALL_SPLIT)
    assert summary["version"] == latest_version(home, model.name).name
    assert summary["verdict"] == "in service"


def test_new_code_settings_or_a_new_target_make_a_new_version(model, home, tmp_path):
    home = make_home(copy_of(home, tmp_path / "plain").root, f"[{model.name}]")
    reseeded = make_home(copy_of(home, tmp_path / "reseeded").root, f"[{model.name}]\nseed = 1")
    requests = [
        (home, model),
        (reseeded, model),
        (home, replace(model, code_version=model.code_version + 1)),
        (home, replace(model, target=Target("arr_delay_min", "arr_utc", 14))),
    ]
    assert len({version_for(*request, SMALL_SPLIT).name for request in requests}) == len(requests)


def test_a_later_step_names_the_one_that_it_lacks(model, small_home, tmp_path):
    if len(model.steps) == 1:
        pytest.skip("it has one step")
    with pytest.raises(UserError, match=f"{model.steps[0].asset} has not been trained"):
        run_step(copy_of(small_home, tmp_path / "home"), model, model.steps[-1], SMALL_SPLIT)


def test_the_future_changes_no_earlier_forecast(model, home, two_futures, tmp_path):
    worlds = [copy_of(each, tmp_path / str(index)) for index, each in enumerate(two_futures)]
    for world in worlds:
        world.models.symlink_to(home.models)
    in_own_process(score_march, worlds, model.name)

    def forecasts(world, comparison):
        query = f"select {', '.join(NUMBERS)} from predictions where cutoff_utc {comparison} '{MOMENT}'"
        return np.array(stored(world, query), float)

    same, changed = (forecasts(world, "<=") for world in worlds)
    assert len(same) > 1000
    np.testing.assert_allclose(changed, same, atol=1e-4)
    assert not np.array_equal(*(forecasts(world, ">") for world in worlds), equal_nan=True)


@pytest.mark.slow
def test_a_first_days_forecast_is_the_same_whatever_followed_its_cutoff_in_the_models_own_days(
    model, small_home, tmp_path
):
    """The models are trained in both worlds, which differ from the morning of their last day on."""
    moment, forecasts = f"{SMALL_SPLIT.validate_until} 15:00", []
    for name, changed_after in (("same", NEVER), ("changed", moment)):
        source = export_changed_after(small_home, tmp_path / name / "source", changed_after, silence=moment)
        home = make_home(tmp_path / name / "home", QUICK_MODELS)
        build(home, source, SMALL_MONTHS, ["airport_status", "features"])
        for step in range(len(model.steps)):
            in_own_process(train_step, home, model.name, step)
        in_own_process(score_march, [home], model.name)
        query = f"select {', '.join(NUMBERS)} from predictions where cutoff_utc <= '{moment}'"
        forecasts.append(np.array(stored(home, query), float))
    assert len(forecasts[0]) > 10
    np.testing.assert_allclose(*forecasts, atol=1e-3)
