"""The network's forward pass, for torch while it trains and for NumPy afterwards, and its attributions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from knockon.models.inputs import Floats

# Weights [members, in, out] and biases [members, 1, out] alternate. There is a ReLU between layers.
Layers = Sequence[Any]
# The outputs before the bins' are the log odds of late, and the sharpness and the position of the peak.
EXTRA_OUTPUTS = 3
CHUNK_ROWS = 1024  # the activations of this many rows stay in the CPU's cache


def chunks(matrix: Floats) -> list[Floats]:
    return np.split(matrix, range(CHUNK_ROWS, len(matrix), CHUNK_ROWS))


def hidden_states(layers: Layers, encoded: Any) -> list[Any]:
    """Each layer's values before its ReLU. The last are the outputs."""
    states = [encoded @ layers[0] + layers[1]]
    for weight, bias in zip(layers[2::2], layers[3::2], strict=True):
        states.append(states[-1].clip(min=0) @ weight + bias)
    return states


def heads(outputs: Any, forced_delay: Any, bin_middles: Any) -> tuple[Any, Any]:
    """The log odds of late, and the bins' logits. Both delays are on the scale of `compress`.

    The logits have a peak near the delay that the aircraft forces, so the network need not learn that for each bin.
    """
    distance = abs(bin_middles - forced_delay[:, None] - 0.2 * outputs[..., 2:3])
    return outputs[..., 0], outputs[..., EXTRA_OUTPUTS:] - abs(1 + outputs[..., 1:2]) * distance


def attributions(layers: Layers, encoded: Floats, baseline: Floats) -> Floats:
    """DeepLIFT's rescale rule: each column's part in the log odds of late. They add up to its change from baseline."""
    states, baseline_states = hidden_states(layers, encoded), hidden_states(layers, baseline[None])
    multipliers = layers[-2][:, None, :, 0]
    for depth in reversed(range(len(states) - 1)):
        state, baseline_state = states[depth], baseline_states[depth]
        change = state - baseline_state
        slope = (state.clip(min=0) - baseline_state.clip(min=0)) / (change + np.float32(1e-20))
        multipliers = (multipliers * slope) @ layers[2 * depth].transpose(0, 2, 1)
    return np.asarray(multipliers.mean(axis=0) * (encoded - baseline))
