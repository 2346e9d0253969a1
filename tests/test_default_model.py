import json
import shutil

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knockon.assets.modelling import default
from knockon.assets.modelling.promotion import offer
from knockon.assets.modelling.scoring import score
from knockon.assets.modelling.versions import Version, latest_version
from knockon.assets.schema import FEATURES
from knockon.assets.storage.engine import connect
from knockon.assets.storage.partitions import Slice
from knockon.models.calibration import sigmoid
from knockon.models.default.distribution import MIDDLES, Distribution
from knockon.models.default.level import level_shift
from knockon.models.default.model import without_tails
from knockon.models.default.reasons import in_words
from knockon.models.default.themes import THEMES, TROUBLE, matching, membership
from tests.futures import NEVER, export
from tests.support import SMALL_MONTHS, build, copy_of, knockon, make_home, published, revise, stored

DERIVED = ["airport_status", "features"]


@pytest.fixture(scope="module")
def model(trained_home):
    return default.load(latest_version(trained_home, "default"))


def features_of(home):
    with connect(home) as db:
        return db.sql(f"{Slice.of(home, FEATURES, '2024-03').select} order by all").to_arrow_table()


@given(st.integers(0, 2**32 - 1), st.floats(0.1, 30), st.integers(-900, 1440))
def test_chances_percentiles_and_the_mean_never_disagree(seed, spread, horizon):
    rng = np.random.default_rng(seed)
    late, bins = (rng.normal(0, spread, shape).astype(np.float32) for shape in (50, (50, len(MIDDLES))))
    found = Distribution.of(late, bins, np.full(50, horizon, np.float32)).summary()
    chances = np.stack([np.ones(50), found["p_late"], found["p_over_60"], found["p_over_180"], np.zeros(50)])
    ranks = np.stack([np.full(50, -horizon), *(found[f"delay_p{rank}_min"] for rank in (10, 50, 90))])
    assert (np.diff(chances, axis=0) <= 0).all()
    assert (np.diff(ranks, axis=0) >= 0).all()
    assert (found["delay_mean_min"] > -horizon).all()
    for minutes, chance in zip((15, 60, 180), chances[1:], strict=False):
        for level, rank in zip((0.9, 0.5, 0.1), ranks[1:], strict=True):
            is_clear = abs(chance - level) > 1e-4
            assert ((rank > minutes) == (chance > level))[is_clear].all()
    if horizon > 30:
        assert found["p_late"] == pytest.approx(sigmoid(late), abs=1e-5)


def test_every_later_flight_has_every_output_and_they_beat_chance(trained_home):
    [(waiting,)] = published(trained_home, "select count(*) from features where flight_date > '2024-03-09'")
    outputs = "columns('^(p_|delay_|reasons|model_version)')"
    assert set(published(trained_home, f"select count({outputs}) from predictions")[0]) == {waiting}
    found = dict(published(trained_home, "select metric, value from metrics where (slice, horizon_min) = ('all', 15)"))
    assert found["auc"] > 0.65
    assert 0.7 < found["interval_coverage"] < 0.92


def test_attributions_add_up_to_the_forecast(model, trained_home):
    matrix = model.matrix(features_of(trained_home))
    by_network, by_trees, _ = model.logits(matrix)
    blended = by_network + model.blend.tree_share * (by_trees - by_network)
    assert blended.std() > 0.3
    assert np.ptp(blended - model.attributions(matrix).sum(axis=1)) < 1e-3


def test_a_very_late_aircraft_is_the_first_reason(trained_home):
    query = (
        "select reasons, ready_delay_min from predictions join features using (flight_date, carrier, flight_number, "
        "origin, dest, horizon_min) order by ready_delay_min desc limit 1"
    )
    [(reasons, ready)] = published(trained_home, query)
    assert reasons.startswith(f"the aircraft should be ready {ready} min late (odds x")


def test_reasons_are_the_strongest_themes_in_words():
    effects = np.zeros((1, len(THEMES)), np.float32)
    for name, effect in (("horizon_min", 3), ("prev1_gap_min", -1), ("origin_visibility_km", 0.7), ("dep_hour", 0.1)):
        effects += effect * membership([name])
    rows = pa.table({theme.evidence: [-20.0] for theme in THEMES if theme.evidence})
    assert in_words(effects, rows).to_pylist() == [
        "the aircraft has 20 min to spare (odds /2.7); the weather at the origin (odds x2)"
    ]


def test_nothing_that_forecasts_a_cancellation_comes_from_tails(model, trained_home, small_world, tmp_path):
    source = shutil.copytree(small_world, tmp_path / "source")
    for month in SMALL_MONTHS:
        revise(source, month, lambda rows: [row | {"Tail_Number": ""} for row in rows])
    blind = build(make_home(tmp_path / "home"), source, SMALL_MONTHS, DERIVED)
    seeing, unseeing = (model.matrix(features_of(home)) for home in (trained_home, blind))
    assert not np.array_equal(seeing, unseeing, equal_nan=True)
    np.testing.assert_array_equal(without_tails(seeing, model.inputs), without_tails(unseeing, model.inputs))


def level_after(*late_shares, flights=1000):
    """Where a chance of 0.2 goes after days with these shares of late flights, the latest first."""
    late = np.concatenate([np.arange(flights) < share * flights for share in late_shares])
    ages = np.arange(len(late)) / flights
    return sigmoid(np.log(0.25) + level_shift(np.full(len(late), 0.2), late, ages))


def test_the_level_follows_a_season_but_not_a_storm():
    assert level_after(*[0.3] * 7) == pytest.approx(0.3, abs=0.001)
    assert level_after(*[0.1] * 7) == pytest.approx(0.1, abs=0.001)
    assert level_after(0.6, *[0.2] * 6) == pytest.approx(0.2, abs=0.001)
    assert 0.2 < level_after(*[0.3] * 3) < 0.25


def test_the_level_stays_after_too_few_days_or_flights():
    assert level_after(0.3, 0.3) == level_after(*[0.3] * 7, flights=40) == pytest.approx(0.2)


def test_the_trees_never_take_trouble_elsewhere_for_good_news(model, trained_home):
    matrix = model.matrix(features_of(trained_home))
    worse = matrix + matching(TROUBLE, model.inputs.names).astype(np.float32)
    change = model.logits(worse)[1] - model.logits(matrix)[1]
    assert (change.min() > -1e-6, change.max() > 0.1) == (True, True)


def test_the_future_changes_no_earlier_forecast(trained_home, tmp_path, monkeypatch):
    # These few days would leave the real level alone. This one moves with everything that it is shown.
    monkeypatch.setattr(default, "level_shift", lambda chance, late, age: ((late - chance) * (1 + age)).sum() / 100)
    moment, forecasts = "2024-03-12 17:10", []
    for name, changed_after in (("same", NEVER), ("changed", moment)):
        source = export(trained_home, tmp_path / name / "source", changed_after, silence=moment)
        world = build(make_home(tmp_path / name / "home"), source, SMALL_MONTHS, DERIVED)
        (world.root / "models").symlink_to(trained_home.root / "models")
        score(world, default.SCORER, "2024-03")
        assert stored(world, "select count(*) > 0 from forecast_levels where shift != 0") == [(True,)]
        query = "select p_late, delay_mean_min, p_cancel from predictions where cutoff_utc"
        forecasts.append([np.array(stored(world, f"{query} {when} '{moment}'")) for when in ("<=", ">")])
    (before, after), (changed_before, changed_after) = forecasts
    assert len(before) > 1000
    np.testing.assert_allclose(changed_before, before, atol=1e-4)
    assert after.shape != changed_after.shape or not np.allclose(after, changed_after)


def test_a_worse_version_is_set_aside_a_no_worse_one_takes_over_and_either_can_be_restored(trained_home, tmp_path):
    home = copy_of(trained_home, tmp_path / "home")
    first = latest_version(home, "default")

    def offered(name, slope):
        version = Version(home, "default", f"2024-03-09-{name}")
        shutil.copytree(first.folder, version.folder)
        blend = json.loads((version.folder / "blend/blend.json").read_text())
        blend["calibration"]["slopes"] = [slope * each for each in blend["calibration"]["slopes"]]
        (version.folder / "blend/blend.json").write_text(json.dumps(blend))
        verdict = offer(version, first.split, home.settings.default, default.SCORER)
        score(home, default.SCORER, "2024-03")
        return verdict, stored(home, "select distinct model_version from predictions")[0][0]

    verdict, in_use = offered("backward", -1)
    assert (verdict.startswith(f"set aside: worse than {first.name}"), in_use) == (True, first.name)
    assert offered("equal", 1) == ("in service", "2024-03-09-equal")

    result = knockon("restore", "default", first.name, "--home", home.root)
    assert result.returncode == 0, result.stderr
    assert published(home, "select distinct model_version from predictions") == [(first.name,)]
    assert [line.split()[4] for line in result.stdout.splitlines() if first.name in line.split()[1:2]] == ["in"]
    assert offer(
        Version(home, "default", "2024-03-09-equal"), first.split, home.settings.default, default.SCORER
    ).startswith("set aside")
