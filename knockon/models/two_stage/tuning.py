"""Section IV-F: Optuna over five-fold cross-validation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import optuna
from sklearn.metrics import roc_auc_score

from knockon.models.inputs import Flags, Floats, Indices
from knockon.models.two_stage.config import TwoStageConfig

Parameters = dict[str, Any]


@dataclass(frozen=True)
class Tuned:
    parameters: Parameters
    trials: int
    is_cut_short: bool  # by the time budget, so another run may choose differently


def sample(candidates: Indices, limit: int, seed: int) -> Indices:
    if len(candidates) <= limit:
        return candidates
    return np.sort(np.random.default_rng(seed).choice(candidates, limit, replace=False))


def tune(
    fit_and_predict: Callable[[Parameters, Indices, Indices], Floats],
    candidates: Indices,
    label: Flags,
    folds: Indices,
    suggest: Callable[[optuna.Trial], Parameters],
    start: Parameters,
    config: TwoStageConfig,
) -> Tuned:
    """The search begins from `start`, and stops at the trial count or the time budget, whichever comes first."""
    rows = sample(candidates, config.tuning_rows, config.seed)

    def objective(trial: optuna.Trial) -> float:
        parameters = suggest(trial)
        chance = np.empty(len(rows))
        for fold in np.unique(folds[rows]):
            held = folds[rows] == fold
            chance[held] = fit_and_predict(parameters, rows[~held], rows[held])
        return float(roc_auc_score(label[rows], chance))

    if config.tuning_trials == 0 or config.tuning_seconds == 0:
        return Tuned(start, 0, is_cut_short=False)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=config.seed, n_startup_trials=3)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.enqueue_trial(start)
    study.optimize(objective, n_trials=config.tuning_trials, timeout=config.tuning_seconds)
    return Tuned(study.best_params, len(study.trials), len(study.trials) < config.tuning_trials)
