"""The network's forward pass, for torch while it trains and for NumPy afterwards, and its attributions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from knockon.models.default.distribution import MIDDLES
from knockon.models.inputs import Floats

Layers = Sequence[Any]  # weights [members, in, out] and biases [members, 1, out], in turn; ReLU between
EXTRA_OUTPUTS = 3  # before the bins: the log odds of late, and how sharp and how far off the peak at the anchor is


def on_scale(minutes: Floats) -> Floats:
    return np.asarray(np.arcsinh(minutes / 30), np.float32)


PLACES = on_scale(MIDDLES)


def hidden_states(layers: Layers, encoded: Any) -> list[Any]:
    """Each layer's values before its ReLU. The last are the outputs."""
    states = [encoded @ layers[0] + layers[1]]
    for weight, bias in zip(layers[2::2], layers[3::2], strict=True):
        states.append(states[-1].clip(min=0) @ weight + bias)
    return states


def heads(outputs: Any, anchor_place: Any, places: Any) -> tuple[Any, Any]:
    """The log odds of late, and the bins' logits. A peak that moves with the anchor spares learning each bin alone."""
    distance = abs(places - anchor_place[:, None] - 0.2 * outputs[..., 2:3])
    return outputs[..., 0], outputs[..., EXTRA_OUTPUTS:] - abs(1 + outputs[..., 1:2]) * distance


def attributions(layers: Layers, encoded: Floats, baseline: Floats) -> Floats:
    """DeepLIFT's rescale rule: each column's part in the log odds of late, which add up to its change from baseline."""
    states, resting = hidden_states(layers, encoded), hidden_states(layers, baseline[None])
    multipliers = layers[-2][:, None, :, 0]
    for depth in reversed(range(len(states) - 1)):
        now, then = states[depth], resting[depth]
        change = now - then
        slope = (now.clip(min=0) - then.clip(min=0)) / (change + np.float32(1e-20))
        multipliers = (multipliers * slope) @ layers[2 * depth].transpose(0, 2, 1)
    return np.asarray(multipliers.mean(axis=0) * (encoded - baseline))
