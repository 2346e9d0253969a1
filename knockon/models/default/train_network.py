"""Train one of the two networks. This imports torch."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from knockon.models.default.config import DefaultConfig
from knockon.models.default.encoding import Encoder, apply_outages, draw_outages, simulate_outages
from knockon.models.default.examples import Examples
from knockon.models.default.input_groups import InputGroups
from knockon.models.default.network import hidden_states
from knockon.models.default.objectives import Objective
from knockon.models.devices import CPU, TrainingStep, choose_device, name_of
from knockon.models.inputs import Floats, Indices, Inputs
from knockon.models.loss_curves import CURVE_POINTS, Curve
from knockon.models.traits import Source

LEARNING_RATE, WEIGHT_DECAY = 3e-3, 0.05
BATCH, FEWEST_STEPS, CHUNK_ROWS = 1024, 500, 4096
ENCODING_THREADS = 4
FINE_TUNING_SHARE = 0.35  # of the number of samples in the first phase


def train_network(
    examples: Examples,
    inputs: Inputs,
    groups: InputGroups,
    objective: Objective,
    config: DefaultConfig,
    report: Callable[[str], None],
) -> tuple[Encoder, list[Floats], list[Floats], Curve]:
    """Returns the encoder, the holdout network, which saw only the training days, and it fine-tuned on all the days."""
    rng, training = np.random.default_rng(config.seed), examples.rows(validation=False)
    encoder = Encoder.fit(simulate_outages(examples.floats(training[:100_000]), groups, rng), inputs)
    members, *widths = objective.wide if len(training) >= objective.many_rows else objective.narrow
    device = choose_device(config.device, report)
    torch.manual_seed(config.seed)
    layers = [
        part.to(device).requires_grad_()
        for size, out in pairwise([len(encoder.sources), *widths, objective.outputs])
        for part in ((2 * torch.rand(members, size, out) - 1) / size**0.5, torch.zeros(members, 1, out))
    ]
    samples = min(config.epochs * len(training), int(objective.share_of_samples * config.network_samples))
    batch = int(np.clip(samples // FEWEST_STEPS, 32, BATCH))
    dropout = float(np.clip(0.15 * (500_000 / len(training)) ** 0.5, 0.03, 0.25))
    # Each step takes its dropout masks from a random place in this pool, which is much quicker than drawing new ones.
    masks = ((torch.rand(8 * BATCH + members, len(encoder.sources)) > dropout) / (1 - dropout)).to(device)
    constants = [torch.from_numpy(each).to(device) for each in objective.constants()]

    def loss(encoded: Tensor, *labels_and_masks: Tensor) -> Tensor:
        outputs = hidden_states(layers, torch.stack([encoded * mask for mask in labels_and_masks[-members:]]))[-1]
        return objective.loss(outputs, list(labels_and_masks[:-members]), constants)

    curve: Curve = []
    take_step = TrainingStep(loss, [{"params": layers, "weight_decay": WEIGHT_DECAY}], device)

    def encode(chunk: Indices, outages: dict[Source, Indices]) -> list[Tensor]:
        matrix = apply_outages(torch.from_numpy(examples.matrix[chunk]).float().numpy(), groups, outages)
        parts = encoder.encode(matrix), *objective.labels(examples, chunk, matrix, inputs)
        return [torch.from_numpy(part) for part in parts]

    def batches(rows: Indices, count: int) -> Iterator[tuple[Tensor, ...]]:
        drawn = np.concatenate([rng.permutation(rows) for _ in range(count // len(rows) + 1)])[:count]
        chunk_rows = CHUNK_ROWS // batch * batch
        chunks = np.split(drawn, range(chunk_rows, count, chunk_rows))
        tasks = (partial(encode, chunk, draw_outages(len(chunk), rng)) for chunk in chunks)
        # A GPU would wait for one core to encode its rows. On a CPU, the cores are busy with the training itself.
        for parts in (task() for task in tasks) if device == CPU else _run_ahead(tasks):
            yield from zip(*(part.to(device).contiguous().split(batch) for part in parts), strict=True)

    def optimise(rows: Indices, count: int, peak_rate: float) -> list[Floats]:
        steps = -(-count // batch)
        total, since = torch.zeros((), device=device), 0
        for step, (encoded, *labels) in enumerate(batches(rows, count)):
            rate = peak_rate * min((step + 1) / (0.05 * steps), 1 - step / steps)
            starts = rng.integers(7 * BATCH, size=members)
            total += take_step(rate, encoded, *labels, *(masks[start : start + len(encoded)] for start in starts))
            if step + 1 - since >= steps / CURVE_POINTS or step + 1 == steps:
                seen = (curve[-1]["samples"] if curve else 0) + (step + 1 - since) * batch
                curve.append({"samples": seen, "training_loss": float(total) / (step + 1 - since)})
                total, since = total.zero_(), step + 1
            if (step + 1) % 4000 == 0:
                report(f"step {step + 1:,} of {steps:,}")
        return [layer.detach().cpu().numpy().copy() for layer in layers]

    report(f"training the network for {objective.name} on {len(training):,} rows, on {name_of(device)}")
    holdout_layers = optimise(training, samples, LEARNING_RATE)
    # The validation days are the newest, and the network has not seen them yet, so they are drawn twice as often.
    all_days = np.concatenate([examples.rows(), examples.rows(validation=True)])
    return encoder, holdout_layers, optimise(all_days, int(FINE_TUNING_SHARE * samples), LEARNING_RATE / 3), curve


def _run_ahead(tasks: Iterable[Callable[[], list[Tensor]]]) -> Iterator[list[Tensor]]:
    """The tasks' results in order, worked out by threads a little before they are needed."""
    started: deque[Future[list[Tensor]]] = deque()
    with ThreadPoolExecutor(ENCODING_THREADS) as pool:
        for task in tasks:
            started.append(pool.submit(task))
            if len(started) > 2 * ENCODING_THREADS:
                yield started.popleft().result()
        yield from (each.result() for each in started)
