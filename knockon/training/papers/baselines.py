"""Train each paper's models and baselines on one split, and set their forecasts beside what happened."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

import pyarrow as pa

from knockon.models.inputs import Floats
from knockon.models.target import DEPARTURE
from knockon.progress import log
from knockon.schema import KEY
from knockon.schema.inputs import PAPER_INPUT_NAMES
from knockon.storage.home import Home
from knockon.training.datasets import labelled_rows, require_both_classes
from knockon.training.outcomes import with_outcomes
from knockon.training.split import Split, before_first_cutoff

TARGET = DEPARTURE  # both papers forecast departures

Period = tuple[date, date]


@dataclass(frozen=True)
class Results:
    full_model: str
    samples: dict[str, int]  # how many each contender was trained on
    scored: dict[str, pa.Table]  # each contender's forecasts, for the same flights in the same order
    thresholds: list[dict[str, Any]] = field(default_factory=list)

    def reference_of(self, name: str) -> str | None:
        """The contender that one is tested against: that which it lacks a part of, or else the paper's full model."""
        whole, is_ablation, _ = name.partition("_without_")
        return whole if is_ablation else None if name == self.full_model else self.full_model


def absorbscore(home: Home, split: Split, horizon_min: int | None = None) -> Results:
    test_days, config = split.test_days, home.settings.two_stage
    split = before_first_cutoff(home, split)
    require_both_classes(home, TARGET, split)
    from knockon.models.two_stage.comparison import FULL_MODEL, compare

    training, validation, test = (
        labelled_rows(home, TARGET, days, config.comparison_rows, horizon_min, split)
        for days in (split.training_days, split.validation_days, test_days)
    )
    comparison = compare(training, validation, test, PAPER_INPUT_NAMES, TARGET, config)
    keys = {name: test[name] for name in (*KEY, "horizon_min")}
    forecasts = {name: pa.table(keys | with_threshold_of_half(chance)) for name, chance in comparison.p_late.items()}
    scored = dict(with_outcomes(home, TARGET, test_days, forecasts.items()))
    return Results(FULL_MODEL, dict.fromkeys(forecasts, training.num_rows), scored, comparison.thresholds)


def with_threshold_of_half(chance: Floats) -> dict[str, Any]:
    return {TARGET.p_late: chance, TARGET.is_late_predicted: chance >= 0.5}


def tft_dcp(
    home: Home, split: Split, periods: list[Period], horizon_min: int | None = None, with_hindsight: bool = False
) -> list[Results]:
    """The point-in-time results on these test periods, followed by those with hindsight if they are asked for."""
    split = before_first_cutoff(home, split)
    require_both_classes(home, TARGET, split)
    import torch

    from knockon.models.devices import choose_device
    from knockon.models.tft_dcp import comparison
    from knockon.models.tft_dcp.model import sample_rows
    from knockon.models.tft_dcp.training import Rows
    from knockon.training.models.tft_dcp_panels import load_for_training

    config = home.settings.tft_dcp
    encoder, loaded = load_for_training(home, TARGET, split, periods[-1][1], horizon_min)
    device = choose_device(config.device, log)
    panel = loaded.panel.to_if_it_fits(device)
    training = loaded.flown(*split.training_days).to(panel.device)

    def sample(periods: list[Period]) -> Rows:
        flights = torch.cat([loaded.flown(*days) for days in periods]).to(panel.device)
        return sample_rows(panel, flights, config.comparison_rows, config.seed)

    validation, test = sample([split.validation_days]), sample(periods)
    keys = loaded.keys(test[0].cpu()) | {"horizon_min": panel.horizons_min[test[1]].cpu().numpy()}
    results = []
    for each in [panel, comparison.HindsightPanel(**vars(panel))] if with_hindsight else [panel]:
        samples, forecasts = {}, {}
        contenders = comparison.compare(encoder, each, training, validation, test, TARGET, config, device, log)
        for name, count, forecast in contenders:
            samples[name] = count
            forecasts[name] = pa.table(keys | {column: values.cpu().numpy() for column, values in forecast.items()})
        scored = dict(with_outcomes(home, TARGET, (periods[0][0], periods[-1][1]), forecasts.items()))
        results.append(Results(comparison.FULL_MODEL, samples, scored))
    return results
