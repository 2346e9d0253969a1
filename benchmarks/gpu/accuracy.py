"""Train both networks on real rows as `knockon run` would, on the GPU and on the CPU, and score them on the CPU."""

import multiprocessing
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from benchmarks.gpu.rows import RealRows
from knockon.models.calibration import sigmoid
from knockon.models.default.config import DefaultConfig
from knockon.models.default.distribution import Bins, Distribution
from knockon.models.default.encoding import forced_delay
from knockon.models.default.input_groups import InputGroups
from knockon.models.default.network import heads, hidden_states
from knockon.models.default.objectives import DepartureObjective
from knockon.models.default.train_network import train_network
from knockon.models.evaluation import BINARY, binary_rows, evaluate
from knockon.models.inputs import Floats, compress
from knockon.models.target import DEPARTURE
from knockon.models.tft_dcp.config import TftDcpConfig
from knockon.models.tft_dcp.model import TftDcpModel, sample_rows, train
from knockon.models.tft_dcp.training import StepOptions
from knockon.schema.inputs import INPUT_TRAITS

SCORED_ROWS, CASES = 200_000, 30_000
# How much worse than the CPU's a model may be.
MOST_AUC_LOSS, MOST_MAE_RATIO = 0.003, 1.01
CPU_THREADS = 4  # these networks are too small to gain from more
RESUMED_CPU_SAMPLES = 300_000


@dataclass(frozen=True)
class Result:
    auc: float
    mae: float
    seconds: float
    samples: int = 0

    @classmethod
    def of(cls, chance: Floats, median_min: Floats, delay_min: Floats, seconds: float, samples: int = 0) -> "Result":
        auc = evaluate(binary_rows(chance, delay_min > DEPARTURE.late_above_min), BINARY)["auc"]
        return cls(auc, float(abs(median_min - delay_min).mean()), seconds, samples)

    def is_as_good_as(self, other: "Result") -> bool:
        return self.auc >= other.auc - MOST_AUC_LOSS and self.mae <= other.mae * MOST_MAE_RATIO

    def __str__(self) -> str:
        samples = f" for {self.samples:,} samples" if self.samples else ""
        return f"AUC {self.auc:.4f}, MAE {self.mae:.2f}, {self.seconds:.0f} s{samples}"


def tft_dcp(rows: RealRows, config: TftDcpConfig, stopped_on: TftDcpConfig | None = None) -> Result:
    """With `stopped_on`, the run starts there, is stopped at its sixth check, and resumes with `config`."""
    panel, flights, started = rows.panel, rows.flights, time.perf_counter()
    with tempfile.TemporaryDirectory() as name:
        folder, checks = Path(name), []

        def fit(config: TftDcpConfig, report: Callable[[str], None]) -> TftDcpModel:
            checkpoint = folder / "checkpoint.npz"
            return train(rows.encoder, panel, flights["training"], flights["validation"], config, checkpoint, report)[0]

        def stop_midway(line: str) -> None:
            checks.append("validation loss" in line)
            if sum(checks) == 6:
                raise InterruptedError

        if stopped_on:
            with suppress(InterruptedError):
                fit(stopped_on, stop_midway)
        fit(config, lambda _: None).save(folder)
        seconds, model = time.perf_counter() - started, TftDcpModel.load(folder)
    cases, test = sample_rows(panel, flights["training"], CASES, 0), sample_rows(panel, flights["test"], SCORED_ROWS, 0)
    forecast, _ = model.predict(
        panel, test, model.search(model.embed(panel, cases), *panel.outcomes_of(cases[0])), DEPARTURE
    )
    outputs = forecast[DEPARTURE.p_late], forecast[DEPARTURE.median], panel.delay_min[test[0]].numpy()
    return Result.of(*outputs, seconds, model.about["curve"][-1]["samples"])


def default_network(rows: RealRows, config: DefaultConfig) -> Result:
    """The holdout network is scored, on the validation days, which it has not seen."""
    examples, inputs, bins, started = rows.examples, rows.inputs, Bins(DEPARTURE), time.perf_counter()
    groups = InputGroups.of(inputs.names, INPUT_TRAITS)
    encoder, layers, *_ = train_network(examples, inputs, groups, DepartureObjective(bins), config, lambda _: None)
    seconds, scored = time.perf_counter() - started, examples.rows(validation=True)[:SCORED_ROWS]
    matrix = examples.floats(scored)
    outputs = hidden_states(layers, encoder.encode(matrix))[-1]
    horizon = inputs.column(matrix, "horizon_min")
    logits = heads(outputs, forced_delay(matrix, inputs, bins.shift_for(horizon)), compress(bins.middles))
    late, by_bin = (np.mean(members, axis=0) for members in logits)
    median = Distribution.of(bins, late, by_bin, horizon).quantile(0.5)
    return Result.of(sigmoid(late), median, examples.delay_min[scored], seconds)


def _on_the_cpu(path: Path, fit: Callable[..., Result], config: TftDcpConfig | DefaultConfig) -> Result:
    torch.set_num_threads(min(CPU_THREADS, torch.get_num_threads()))
    return fit(RealRows.load(path), replace(config, device="cpu"))


def check(path: Path, device: torch.device) -> bool:
    """The CPU's two runs take longest, so they go on in other processes meanwhile."""
    rows, config, default = RealRows.load(path), TftDcpConfig(device=device.type), DefaultConfig(device=device.type)
    options = StepOptions.for_device(device, config, len(rows.flights["training"]))
    print(f"{len(rows.flights['training']):,} training flights: batch {options.batch_size}, bf16 {options.is_bf16}")
    torch.set_num_threads(min(CPU_THREADS, torch.get_num_threads()))
    # Without a GPU, all of a run counts against the CPU's budget, so a small one would cut it short.
    briefly_on_cpu = config if device.type == "cpu" else replace(config, device="cpu", cpu_samples=RESUMED_CPU_SAMPLES)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        references = {
            "TFT-DCP": pool.submit(_on_the_cpu, path, tft_dcp, config),
            "default": pool.submit(_on_the_cpu, path, default_network, default),
        }
        results = {
            "TFT-DCP": {
                "on the device": tft_dcp(rows, config),
                "begun on the CPU": tft_dcp(rows, config, stopped_on=briefly_on_cpu),
                "finished on the CPU": tft_dcp(rows, briefly_on_cpu, stopped_on=config),
            },
            "default": {"on the device": default_network(rows, default)},
        }
    verdicts = []
    for model, by_run in results.items():
        reference = references[model].result()
        print(f"{model}, scored on the CPU:\n        on the CPU: {reference}")
        for name, result in by_run.items():
            verdicts.append(result.is_as_good_as(reference))
            print(f"  {'ok  ' if verdicts[-1] else 'FAIL'}  {name}: {result}")
    return all(verdicts)
