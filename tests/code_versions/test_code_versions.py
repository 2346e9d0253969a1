"""A stored table or model is rebuilt when its code version rises, so the version must rise when the logic changes."""

import shutil

import pytest

from knockon.schema import TABLES
from knockon.storage.files import PACKAGE
from knockon.training.registry import MODELS
from tests.code_versions.fingerprints import changed_without_new_version, current, recorded, versioned
from tests.code_versions.source_graph import SourceGraph

# What these decide is either not stored, or is hashed as an input of the tables: a month's files and stations, the days
# of a split, and which version is in service.
WITHOUT_CODE_VERSION = {
    "features.derived_tables",
    "models.default.what_if",
    "models.traits",
    "sources.cleanup",
    "sources.collect",
    "sources.download",
    "sources.folder",
    "sources.iem",
    "sources.publishers",
    "sources.summary",
    "sources.taf_downloads",
    "sources.watching",
    "sources.weather_downloads",
    "sources/flown_airports",
    "training.promotion",
    "training.registry",
    "training.train",
    "checks/warnings",
    "training/headline_accuracy",
    "staging/known_flights",
    # `evaluate` and `training_set` store nothing.
    "sources.forecast_files",
    "sources.user_tables",
    "training.evaluate",
    "training.training_set",
    "training/due_forecasts",
    "training/forecast_spans",
    "training/given_forecast_counts",
    "training/research_rows",
    "training/rows_by_horizon",
}


def test_no_logic_has_changed_without_its_code_version():
    assert changed_without_new_version(recorded(), current()) == [], "run `make code-versions`, which says what to do"
    assert recorded() == current(), "run `make code-versions` to record the new versions"


def test_every_table_and_model_has_a_fingerprint():
    assert {*(table.name for table in TABLES), *MODELS} <= versioned().keys()


def test_no_module_or_query_that_makes_results_is_left_out():
    graph = SourceGraph(PACKAGE)
    covered = {name.partition(":")[0] for each in versioned().values() for name in graph.logic(each.roots)}
    modules = {
        ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
        for package in ("sources", "features", "training", "models")
        for path in (PACKAGE / package).rglob("[a-z]*.py")
    }
    queries = {name for name in graph.queries.text if not name.startswith(("cli/", "live/", "report/"))}
    left_out = (modules | queries) - {name.removeprefix("knockon.") for name in covered}
    # A format's declaration is part of its fingerprint, and most of their modules hold nothing else.
    assert {name for name in left_out if not name.startswith("sources.formats.")} <= WITHOUT_CODE_VERSION


@pytest.mark.parametrize(
    ("file", "old", "new", "affected"),
    [
        ("sql/features/route_times.sql", "+ 30", "+ 40", {"features", "default"}),
        ("sql/macros/rotation.sql", "cutoff + 3", "cutoff + 4", {"features"}),
        ("features/timelines.py", "codes > 0", "codes > 1", {"features"}),
        ("sources/lcd_files.py", "0.44704", "0.5", {"LCD", "older LCD order"}),
        ("models/two_stage/tuning.py", "n_startup_trials=3", "n_startup_trials=4", {"two_stage"}),
        ("training/drift.py", "MOST_AUC_LOSS = 0.03", "MOST_AUC_LOSS = 0.04", {"drift"}),
        ("sql/checks/flights.sql", "'minute'", "'hour'", {"flights"}),
    ],
)
@pytest.mark.slow
def test_a_change_of_logic_is_noticed(tmp_path, file, old, new, affected):
    changed = set(changed_without_new_version(current(), current(edited_package(tmp_path, file, old, new))))
    assert affected <= changed
    assert "BTS" not in changed


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("sql/features/legs.sql", "select\n", "-- A comment.\nselect   \n\n"),
        ("features/timelines.py", "An unknown key gets 0.", "Reworded."),
        ("features/timelines.py", "STEPS_MIN =", "# A comment.\nSTEPS_MIN ="),
    ],
)
@pytest.mark.slow
def test_a_change_of_wording_is_not(tmp_path, file, old, new):
    assert current(edited_package(tmp_path, file, old, new)) == current()


def edited_package(folder, file, old, new):
    package = shutil.copytree(PACKAGE, folder / "knockon", ignore=shutil.ignore_patterns("__pycache__"))
    text = (package / file).read_text(encoding="utf-8")
    assert old in text
    (package / file).write_text(text.replace(old, new), encoding="utf-8")
    return package
