"""Train the network. This is the only module of the default model that needs torch."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from knockon.models.default.config import DefaultConfig
from knockon.models.default.distribution import Bins
from knockon.models.default.encoding import Encoder, forced_delay, simulate_outages
from knockon.models.default.examples import Examples
from knockon.models.default.input_groups import InputGroups
from knockon.models.default.network import EXTRA_OUTPUTS, heads, hidden_states
from knockon.models.inputs import Floats, Indices, Inputs, compress

# Few rows get an ensemble of three narrow networks, whose mean is steadier. Many rows get one wide network. Each shape
# is the number of networks and their two widths, and both score at the same speed.
MANY_ROWS = 3_000_000
NARROW, WIDE = (3, 192, 96), (1, 384, 192)
LEARNING_RATE, WEIGHT_DECAY = 3e-3, 0.05
BATCH, FEWEST_STEPS, CHUNK_ROWS = 1024, 500, 4096
FINE_TUNING_SHARE = 0.35  # of the number of samples in the first phase


def train_network(
    examples: Examples,
    inputs: Inputs,
    groups: InputGroups,
    bins: Bins,
    config: DefaultConfig,
    report: Callable[[str], None],
) -> tuple[Encoder, list[Floats], list[Floats]]:
    """Returns the encoder, the holdout network, which saw only the training days, and it fine-tuned on all the days."""
    rng, training = np.random.default_rng(config.seed), examples.rows(validation=False)
    encoder = Encoder.fit(simulate_outages(examples.floats(training[:100_000]), groups, rng), inputs)
    members, *widths = WIDE if len(training) >= MANY_ROWS else NARROW
    torch.manual_seed(config.seed)
    layers = [
        part.requires_grad_()
        for size, out in pairwise([len(encoder.sources), *widths, EXTRA_OUTPUTS + len(bins.middles)])
        for part in ((2 * torch.rand(members, size, out) - 1) / size**0.5, torch.zeros(members, 1, out))
    ]
    samples = min(config.epochs * len(training), config.network_samples)
    batch = int(np.clip(samples // FEWEST_STEPS, 32, BATCH))
    dropout = float(np.clip(0.15 * (500_000 / len(training)) ** 0.5, 0.03, 0.25))
    # Each step takes its dropout masks from a random place in this pool, which is much quicker than drawing new ones.
    masks = (torch.rand(8 * BATCH + members, len(encoder.sources)) > dropout) / (1 - dropout)
    optimiser = torch.optim.AdamW(layers, LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    middles = torch.from_numpy(compress(bins.middles))

    def batches(rows: Indices, count: int) -> Iterator[tuple[Tensor, ...]]:
        drawn = np.concatenate([rng.permutation(rows) for _ in range(count // len(rows) + 1)])[:count]
        chunk_rows = CHUNK_ROWS // batch * batch
        for chunk in np.split(drawn, range(chunk_rows, count, chunk_rows)):
            matrix = simulate_outages(torch.from_numpy(examples.matrix[chunk]).float().numpy(), groups, rng)
            true_bins = bins.index_of(examples.delay_min[chunk])
            parts = encoder.encode(matrix), compress(forced_delay(matrix, inputs)), true_bins
            yield from zip(*(torch.from_numpy(part).contiguous().split(batch) for part in parts), strict=True)

    def optimise(rows: Indices, count: int, peak_rate: float) -> list[Floats]:
        steps = -(-count // batch)
        for step, (encoded, forced, true_bins) in enumerate(batches(rows, count)):
            optimiser.param_groups[0]["lr"] = peak_rate * min((step + 1) / (0.05 * steps), 1 - step / steps)
            starts = rng.integers(7 * BATCH, size=members)
            masked = torch.stack([encoded * masks[start : start + len(encoded)] for start in starts])
            loss = _loss(*heads(hidden_states(layers, masked)[-1], forced, middles), true_bins, bins.punctual_count)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            if (step + 1) % 4000 == 0:
                report(f"step {step + 1:,} of {steps:,}")
        return [layer.detach().numpy().copy() for layer in layers]

    report(f"training the network on {len(training):,} rows")
    holdout_layers = optimise(training, samples, LEARNING_RATE)
    # The validation days are the newest, and the network has not seen them yet, so they are drawn twice as often.
    all_days = np.concatenate([examples.rows(), examples.rows(validation=True)])
    return encoder, holdout_layers, optimise(all_days, int(FINE_TUNING_SHARE * samples), LEARNING_RATE / 3)


def _loss(late_logit: Tensor, bin_logits: Tensor, true_bins: Tensor, punctual_count: int) -> Tensor:
    """The negative log likelihood of being late or punctual, and of the bin within that side."""
    is_late, true_bins = (true_bins >= punctual_count).expand_as(late_logit), true_bins.expand_as(late_logit)
    sides = [side.log_softmax(-1) for side in bin_logits.tensor_split([punctual_count], dim=-1)]
    within_side = torch.cat(sides, dim=-1).gather(-1, true_bins[..., None]).mean()
    return functional.binary_cross_entropy_with_logits(late_logit, is_late.float()) - within_side
