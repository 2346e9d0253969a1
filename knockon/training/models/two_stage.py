"""Train the two-stage model and score with it. CatBoost and XGBoost are imported only by the steps that use them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from knockon.progress import log
from knockon.schema.inputs import PAPER_INPUT_NAMES
from knockon.storage.files import read_json
from knockon.training.datasets import features_to_score, labelled_rows, prediction_rows
from knockon.training.model_spec import ScoringJob, TrainingJob

STAGE_ONE, STAGE_TWO = "stage_one", "stage_two"
OUT_OF_FOLD_FILE = "out_of_fold.npy"
MOST_VALIDATION_ROWS = 500_000


def train_stage_one(job: TrainingJob, folder: Path) -> None:
    from knockon.models.two_stage import absorption

    model, out_of_fold = absorption.train_stage_one(_training_rows(job), job.home.settings.two_stage)
    model.save(folder)
    np.save(folder / OUT_OF_FOLD_FILE, out_of_fold)


def train_stage_two(job: TrainingJob, folder: Path) -> None:
    from knockon.models.two_stage import absorption, departure

    with job.version.reading(STAGE_ONE) as stored:
        stage_one, out_of_fold = absorption.StageOne.load(stored), np.load(stored / OUT_OF_FOLD_FILE)
    training, config = _training_rows(job), job.home.settings.two_stage
    validation = labelled_rows(job.home, job.target, job.split.validation_days, MOST_VALIDATION_ROWS, learned=job.split)
    scores = stage_one.absorb_score(validation)
    model = departure.train_stage_two(training, out_of_fold, validation, scores, PAPER_INPUT_NAMES, job.target, config)
    model.save(folder)


def summarise(folder: Path) -> dict[str, Any]:
    stored = read_json(folder / "stage.json")
    figures = {name: value for name, value in stored["about"].items() if name != "buffers_min"}
    if figures.get("tuning", {}).get("is_cut_short"):
        log(f"Note: tuning met its time budget after {figures['tuning']['trials']} trial(s), so a rerun may differ")
    return figures | {"dropped_inputs": stored["inputs"]["dropped"]}


def predict(job: ScoringJob) -> Iterator[tuple[pa.Table]]:
    from knockon.models.two_stage.absorption import StageOne
    from knockon.models.two_stage.departure import StageTwo

    with job.version.reading(STAGE_ONE) as folder:
        stage_one = StageOne.load(folder)
    with job.version.reading(STAGE_TWO) as folder:
        stage_two = StageTwo.load(folder)
    for rows in features_to_score(job):
        yield (prediction_rows(rows, stage_two.predict(rows, stage_one.absorb_score(rows), job.target)),)


def _training_rows(job: TrainingJob) -> pa.Table:
    """Both stages get the same rows in the same order, so the out-of-fold scores of the first line up in the second."""
    limit = job.home.settings.two_stage.training_rows
    return labelled_rows(job.home, job.target, job.split.training_days, limit, learned=job.split)
