"""Train, store and load the two-stage model. CatBoost and XGBoost are imported only by the steps that use them."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from knockon.assets.modelling.promotion import offer
from knockon.assets.modelling.rows import OFFERED, stream, training_rows, validation_rows
from knockon.assets.modelling.scoring import Scorer, share_cores
from knockon.assets.modelling.split import Split
from knockon.assets.modelling.versions import Version
from knockon.assets.schema import FEATURES, KEY, PREDICTIONS
from knockon.assets.storage.engine import connect
from knockon.assets.storage.files import read_json
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Slice
from knockon.errors import UserError
from knockon.progress import say

NAME = "two_stage"
CODE_VERSION = 1


def version_for(home: Home, split: Split) -> Version:
    return Version.trained_on(home, NAME, split, home.settings.two_stage, CODE_VERSION)


def fit_stage_one(home: Home, split: Split) -> dict[str, Any]:
    version, config = version_for(home, split), home.settings.two_stage
    with version.lock():
        if not (version.folder / "stage_one").exists():
            from knockon.models.two_stage.absorption import train_stage_one

            model, out_of_fold = train_stage_one(training_rows(home, split, config.training_rows), config)
            with version.writing("stage_one") as folder:
                model.save(folder)
                np.save(folder / "out_of_fold.npy", out_of_fold)
    return _describe(version, "stage_one")


def fit_stage_two(home: Home, split: Split) -> dict[str, Any]:
    version, config = version_for(home, split), home.settings.two_stage
    stage_one = version.folder / "stage_one"
    with version.lock():
        if not stage_one.exists():
            raise UserError("Stage I has not been trained on this data and split: materialise absorb_model first")
        if not (version.folder / "stage_two").exists():
            share_cores()
            from knockon.models.two_stage.absorption import StageOne
            from knockon.models.two_stage.departure import train_stage_two

            training, validation = training_rows(home, split, config.training_rows), validation_rows(home, split)
            scores = np.load(stage_one / "out_of_fold.npy"), StageOne.load(stage_one).absorb_score(validation)
            model = train_stage_two(training, scores[0], validation, scores[1], OFFERED, config)
            with version.writing("stage_two") as folder:
                model.save(folder)
    return _describe(version, "stage_two") | {"verdict": offer(version, split, config, SCORER)}


def _forecast(version: Version, month: str, days: list[date]) -> Iterator[tuple[pa.Table]]:
    from knockon.models.two_stage.absorption import StageOne
    from knockon.models.two_stage.departure import StageTwo

    one, two = StageOne.load(version.folder / "stage_one"), StageTwo.load(version.folder / "stage_two")
    with connect(version.home, days=days) as db:
        Slice.trailing(version.home, FEATURES, month).bind(db)
        for rows in stream(db, "select * from features where flight_date in getvariable('days')"):
            forecast = two.predict(rows, one.absorb_score(rows))
            yield (pa.table({name: rows[name] for name in (*KEY, "horizon_min", "cutoff_utc")} | forecast),)


SCORER = Scorer(
    NAME, (PREDICTIONS,), _forecast, lambda version, month: Slice.trailing(version.home, FEATURES, month).digest
)


def _describe(version: Version, part: str) -> dict[str, Any]:
    stored = read_json(version.folder / part / "stage.json")
    about = {name: value for name, value in stored["about"].items() if name != "buffers_min"}
    if about.get("tuning", {}).get("is_cut_short"):
        say(f"Note: tuning met its time budget after {about['tuning']['trials']} trial(s), so a rerun may differ")
    return about | {"version": version.name, "dropped_inputs": stored["inputs"]["dropped"]}
