"""The paper's tables 2 and 4: every contender on the same inputs, split and test rows."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor

from knockon.models.devices import CPU
from knockon.models.target import Target
from knockon.models.tft_dcp.baselines import LibraryBaseline, Lstm, Tcn
from knockon.models.tft_dcp.config import AS_PUBLISHED, TftDcpConfig
from knockon.models.tft_dcp.encoding import Encoder
from knockon.models.tft_dcp.network import Modules, Network, TftDcp
from knockon.models.tft_dcp.panel import OUTCOMES, Batch, Panel
from knockon.models.tft_dcp.training import Rows, StepOptions, Trainer, batches_of

HISTORICAL_AVERAGE, FULL_MODEL, EXTENDED = "historical_average", "ablation_4_full", "extended"


class HindsightPanel(Panel):
    """The paper's table 1 as written: a flight's own actual departure and taxi-out are among its inputs."""

    def batch(self, flight: Tensor, horizon: Tensor, length: int) -> Batch:
        batch = super().batch(flight, horizon, length)
        batch.steps[:, -1, -OUTCOMES:] = self.outcome[flight]
        return batch


@dataclass(frozen=True)
class Contender:
    build: Callable[[Encoder, TftDcpConfig], Network]
    is_from_library: bool = False
    settings: Mapping[str, Any] = field(default_factory=AS_PUBLISHED.copy)  # in place of the home's


PAPERS_CONTENDERS = {
    "lstm": Contender(Lstm),
    "tcn": Contender(Tcn),
    "informer": Contender(partial(LibraryBaseline, name="Informer"), is_from_library=True),
    "tft": Contender(partial(LibraryBaseline, name="TFT"), is_from_library=True),
    "ablation_1_dynamic": Contender(partial(TftDcp, modules=Modules(retrieval=False, fusion=False, chain=False))),
    "ablation_2_retrieval": Contender(partial(TftDcp, modules=Modules(fusion=False, chain=False))),
    "ablation_3_fusion": Contender(partial(TftDcp, modules=Modules(chain=False))),
    FULL_MODEL: Contender(TftDcp),
}


def extended_contenders(encoder: Encoder, config: TftDcpConfig) -> dict[str, Contender]:
    """The model as the settings have it, and without each of its departures from the paper, or without retrieval."""
    departures = [name for name in AS_PUBLISHED if getattr(config, name) and encoder.extra.get(name, True)]
    if not departures:
        return {}
    return {
        EXTENDED: Contender(TftDcp, settings={}),
        **{f"{EXTENDED}_without_{name}": Contender(TftDcp, settings={name: False}) for name in departures},
        f"{EXTENDED}_without_retrieval": Contender(partial(TftDcp, modules=Modules(retrieval=False)), settings={}),
    }


def has_library() -> bool:
    return find_spec("neuralforecast") is not None


def historical_average(panel: Panel, rows: Rows, length: int, typical_min: float) -> Tensor:
    """The mean delay of the task's earlier flights that were known at the cutoff, or else of the training flights."""
    means = []
    for flight, horizon in batches_of(rows, 2**14):
        earlier, is_known = panel.history(flight, panel.cutoff(flight, horizon), length)
        means.append(torch.where(is_known, panel.delay_min[earlier], torch.nan).nanmean(dim=1))
    return torch.cat(means).nan_to_num(typical_min)


def compare(
    encoder: Encoder,
    panel: Panel,
    training: Tensor,
    validation: Rows,
    test: Rows,
    target: Target,
    config: TftDcpConfig,
    device: torch.device,
    report: Callable[[str], None],
) -> Iterator[tuple[str, int, dict[str, Tensor]]]:
    """Each contender's name, the samples that it trained on, and its forecasts for the test rows."""
    average = historical_average(panel, test, config.sequence_length, encoder.delay_range[1])
    yield HISTORICAL_AVERAGE, 0, {target.mean: average, target.median: average}
    for name, contender in (PAPERS_CONTENDERS | extended_contenders(encoder, config)).items():
        if contender.is_from_library and not has_library():
            report(f"{name} is left out: it needs the extra, pip install '.[baselines]'")
            continue
        is_slow = contender.is_from_library and device == CPU
        samples = min(
            config.slow_baseline_samples if is_slow else config.comparison_samples, config.epochs * len(training)
        )
        report(f"training {name} on {samples:,} samples")
        torch.manual_seed(config.seed)
        # The library's Informer draws its keys on the CPU, and a graph would replay the same draw for ever.
        options = StepOptions(config.batch_size, device, can_capture=not contender.is_from_library)
        trainer = Trainer(
            contender.build(encoder, replace(config, **contender.settings)), panel, training, config, options, samples
        )
        validation_rows = max(config.batch_size, samples // 50)  # validating should not cost more than training
        curve = trainer.fit((validation[0][:validation_rows], validation[1][:validation_rows]), None, lambda _: None)
        forecast = trainer.predict(test)
        chance = torch.sigmoid(forecast.late_logit)
        yield (
            name,
            int(curve[-1]["samples"]),
            {target.mean: forecast.mean_min, target.median: forecast.median_min, target.p_late: chance},
        )
