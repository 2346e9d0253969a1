"""Train the network. Only this module needs torch."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from knockon.models.default.config import DefaultConfig
from knockon.models.default.distribution import MIDDLES, PUNCTUAL_BINS, bin_of
from knockon.models.default.encoding import Encoder, anchor, with_outages
from knockon.models.default.examples import Examples
from knockon.models.default.network import EXTRA_OUTPUTS, PLACES, heads, hidden_states, on_scale
from knockon.models.inputs import Floats, Indices, Inputs

# Few rows get three narrow networks, whose mean is steadier, and many get a wide one. Both score at the same speed.
MANY_ROWS = 3_000_000
NARROW, WIDE = (3, 192, 96), (1, 384, 192)
LEARNING_RATE, WEIGHT_DECAY = 3e-3, 0.05
BATCH, FEWEST_STEPS, CHUNK_ROWS = 1024, 500, 4096
FINISHING_SHARE = 0.35


def train_network(
    examples: Examples, inputs: Inputs, config: DefaultConfig, report: Callable[[str], None]
) -> tuple[Encoder, list[Floats], list[Floats]]:
    """The encoder, the trial network, which saw only the training days, and that network finished on all days."""
    rng, training = np.random.default_rng(config.seed), examples.rows(validation=False)
    encoder = Encoder.fit(with_outages(examples.floats(training[:100_000]), inputs, rng), inputs)
    members, *widths = WIDE if len(training) >= MANY_ROWS else NARROW
    torch.manual_seed(config.seed)
    layers = [
        part.requires_grad_()
        for size, out in pairwise([len(encoder.sources), *widths, EXTRA_OUTPUTS + len(MIDDLES)])
        for part in ((2 * torch.rand(members, size, out) - 1) / size**0.5, torch.zeros(members, 1, out))
    ]
    samples = min(config.epochs * len(training), config.network_samples)
    batch = int(np.clip(samples // FEWEST_STEPS, 32, BATCH))
    dropout = float(np.clip(0.15 * (500_000 / len(training)) ** 0.5, 0.03, 0.25))
    masks = (torch.rand(8 * BATCH + members, len(encoder.sources)) > dropout) / (1 - dropout)
    optimiser = torch.optim.AdamW(layers, LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)

    def batches(rows: Indices, count: int) -> Iterator[tuple[Tensor, ...]]:
        drawn = np.concatenate([rng.permutation(rows) for _ in range(count // len(rows) + 1)])[:count]
        for chunk in np.split(drawn, range(size := CHUNK_ROWS // batch * batch, count, size)):
            matrix = with_outages(torch.from_numpy(examples.matrix[chunk]).float().numpy(), inputs, rng)
            parts = encoder.encode(matrix), on_scale(anchor(matrix, inputs)), bin_of(examples.delay_min[chunk])
            yield from zip(*(torch.from_numpy(part).contiguous().split(batch) for part in parts), strict=True)

    def descend(rows: Indices, count: int, rate: float) -> list[Floats]:
        steps = -(-count // batch)
        for step, (encoded, place, bins) in enumerate(batches(rows, count)):
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / (0.05 * steps), 1 - step / steps)
            starts = rng.integers(7 * BATCH, size=members)
            noisy = torch.stack([encoded * masks[start : start + len(encoded)] for start in starts])
            loss = _loss(*heads(hidden_states(layers, noisy)[-1], place, torch.from_numpy(PLACES)), bins)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            if (step + 1) % 4000 == 0:
                report(f"step {step + 1:,} of {steps:,}")
        return [layer.detach().numpy().copy() for layer in layers]

    report(f"training the network on {len(training):,} rows")
    trial = descend(training, samples, LEARNING_RATE)
    # The validation days are the newest, and the network has not seen them yet, so they are drawn twice as often.
    everything = np.concatenate([examples.rows(), examples.rows(validation=True)])
    return encoder, trial, descend(everything, int(FINISHING_SHARE * samples), LEARNING_RATE / 3)


def _loss(late_logit: Tensor, bin_logits: Tensor, bins: Tensor) -> Tensor:
    """The negative log likelihood of the side, and of the bin within that side."""
    is_late, bins = (bins >= PUNCTUAL_BINS).expand_as(late_logit), bins.expand_as(late_logit)
    sides = [side.log_softmax(-1) for side in bin_logits.tensor_split([PUNCTUAL_BINS], dim=-1)]
    within = torch.cat(sides, dim=-1).gather(-1, bins[..., None]).mean()
    return functional.binary_cross_entropy_with_logits(late_logit, is_late.float()) - within
