"""Train each paper's contenders on one split, and set their forecasts beside what happened."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

import pyarrow as pa

from knockon.assets.modelling.measuring import beside_outcomes
from knockon.assets.modelling.rows import OFFERED, labelled_rows, refuse_lopsided
from knockon.assets.modelling.scoring import share_cores
from knockon.assets.modelling.split import Split
from knockon.assets.schema import KEY
from knockon.assets.storage.home import Home
from knockon.progress import say

Period = tuple[date, date]


@dataclass(frozen=True)
class Result:
    full_model: str
    samples: dict[str, int]
    scored: dict[str, pa.Table]  # the same flights in the same order, for each contender
    thresholds: list[dict[str, Any]] = field(default_factory=list)


def absorbscore(home: Home, split: Split, horizon_min: int | None = None) -> Result:
    test_days = split.test_days
    refuse_lopsided(home, split)
    share_cores()
    from knockon.models.two_stage.comparison import FULL_MODEL, hold_contest

    config = home.settings.two_stage
    training, validation, test = (
        labelled_rows(home, *days, config.comparison_rows, horizon_min)
        for days in (split.training_days, split.validation_days, test_days)
    )
    contest = hold_contest(training, validation, test, OFFERED, config)
    keys = {name: test[name] for name in (*KEY, "horizon_min")}
    forecasts = {name: pa.table(keys | at_half(chance)) for name, chance in contest.p_late.items()}
    scored = dict(beside_outcomes(home, test_days, forecasts.items()))
    return Result(FULL_MODEL, dict.fromkeys(forecasts, training.num_rows), scored, contest.thresholds)


def at_half(chance: Any) -> dict[str, Any]:
    return {"p_late": chance, "is_late_predicted": chance >= 0.5}


def tft_dcp(
    home: Home, split: Split, periods: list[Period], horizon_min: int | None = None, with_hindsight: bool = False
) -> list[Result]:
    """The point-in-time result on these test periods, and after it the one with hindsight, if asked for."""
    import torch

    from knockon.assets.modelling.panels import load_for_training
    from knockon.models.tft_dcp import comparison
    from knockon.models.tft_dcp.model import sample_rows
    from knockon.models.tft_dcp.training import choose_device

    config = home.settings.tft_dcp
    encoder, loaded = load_for_training(home, split, periods[-1][1], horizon_min)
    device = choose_device(config.device)
    panel, training = loaded.panel.to(device), loaded.flown(*split.training_days).to(device)
    validation, test = (
        sample_rows(
            panel, torch.cat([loaded.flown(*days) for days in spans]).to(device), config.comparison_rows, config.seed
        )
        for spans in ([split.validation_days], periods)
    )
    keys = loaded.keys(test[0].cpu()) | {"horizon_min": panel.horizons_min[test[1]].cpu().numpy()}
    results = []
    for view in [panel, *[comparison.HindsightPanel(**vars(panel))] * with_hindsight]:
        samples, forecasts = {}, {}
        for name, count, forecast in comparison.compare(encoder, view, training, validation, test, config, say):
            samples[name] = count
            forecasts[name] = pa.table(keys | {column: values.cpu().numpy() for column, values in forecast.items()})
        scored = dict(beside_outcomes(home, (periods[0][0], periods[-1][1]), forecasts.items()))
        results.append(Result(comparison.FULL_MODEL, samples, scored))
    return results
