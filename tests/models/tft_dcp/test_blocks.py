"""Each block against its equations, on numbers small enough to work by hand."""

from math import e, exp, log, sqrt

import numpy as np
import pytest
import torch
from torch import tensor

from benchmarks.random_panel import random_panel
from knockon.models.tft_dcp import blocks
from knockon.models.tft_dcp.baselines import Tcn
from knockon.models.tft_dcp.config import TftDcpConfig
from knockon.models.tft_dcp.encoding import james_stein

YES, NO = True, False


def set_weights(module, **values):
    """Everything that is not named becomes zero, except LayerNorm's scale."""
    with torch.no_grad():
        for name, parameter in module.named_parameters():
            value = values.pop(name.replace(".", "_"), 1.0 if name == "norm.weight" else 0.0)
            parameter.copy_(tensor(value).reshape(parameter.shape) if isinstance(value, list) else tensor(value))
    assert not values
    return module.eval()


def close(actual, expected):
    np.testing.assert_allclose(actual.detach().numpy(), expected, atol=1e-4)


def test_james_stein_shrinks_a_mean_by_its_noise():
    """Means 2 and 8 around 5. s² = 2, τ² = (36 - 2) / 4 = 8.5, so B = 1 / 9.5. The third category was never seen."""
    encoded = james_stein(np.array([0, 0, 1, 1]), np.array([1.0, 3, 7, 9]), categories=3)
    np.testing.assert_allclose(encoded, [2 + 3 / 9.5, 8 - 3 / 9.5, 5, 5])


def test_equations_7_to_10():
    identity = np.eye(3).tolist()
    grn = set_weights(
        blocks.GatedResidualNetwork(3, dropout=0.5, has_context=True),
        w2_weight=identity,
        w3_weight=identity,
        w1_weight=(2 * np.eye(3)).tolist(),
        w1_bias=1.0,
        glu_w4_bias=log(3),
        glu_w5_weight=identity,
    )
    # η2 = ELU(a + c) = (2, 1/e - 1, 0); η1 = 2 η2 + 1; the gate is sigmoid(ln 3) = 3/4.
    summed = np.array([1, -1, 0]) + 0.75 * np.array([5, 2 / e - 1, 1])
    close(grn(tensor([[1.0, -1, 0]]), tensor([[1.0, 0, 0]])), [(summed - summed.mean()) / summed.std()])


def test_equations_5_and_6():
    tcn = blocks.TemporalConvolutionalNetwork(channels=1, length=5)
    taps = {f"layers_{level}_gate_and_value_convolution_weight": [[0.0] * 4, [0.0, 0, 2, 0]] for level in (0, 1)}
    set_weights(tcn, **taps)
    # Every gate is 1/2, so a layer adds the step d before: (1, _, 3, 4, 5) -> (1, _, 3, 7, 9) -> (1, _, 3, 7, 10).
    last, pooled = tcn(tensor([[[1.0], [99], [3], [4], [5]]]), tensor([[YES, NO, YES, YES, YES]]))
    close(last, [[10]])
    close(pooled, [[(1 + 3 + 7 + 10) / 4]])


def test_the_convolutions_are_causal_and_reach_all_14_steps():
    steps = torch.randn(1, 14, 4, requires_grad=True)
    last, _ = blocks.TemporalConvolutionalNetwork(4, 14)(steps, torch.ones(1, 14, dtype=torch.bool))
    assert (torch.autograd.grad(last.sum(), steps)[0].abs().sum(dim=-1) > 0).all()
    [gradient] = torch.autograd.grad(blocks.CausalConvolution(4, 4, dilation=4)(steps)[0, 9].sum(), steps)
    assert gradient.abs().sum(dim=-1)[0].nonzero().flatten().tolist() == [1, 5, 9]


def test_equations_12_to_15():
    similar = tensor([[[4.0, 0], [0, 2], [9, 9]]] * 2)
    fused = blocks.HistoricalRetrieval(alpha=0.75)(tensor([[2.0, 0]] * 2), similar, tensor([[YES, YES, NO], [NO] * 3]))
    mu = e / (e + 1)  # the cosines are 1 and 0
    close(fused, [[0.75 * 2 + 0.25 * 4 * mu, 0.25 * 2 * (1 - mu)], [2, 0]])


def test_gradients_pass_through_the_similarity_weights():
    current = tensor([[2.0, 1]], requires_grad=True)
    fused = blocks.HistoricalRetrieval(alpha=0)(current, tensor([[[4.0, 0], [0, 2]]]), tensor([[YES, YES]]))
    assert torch.autograd.grad(fused.sum(), current)[0].abs().min() > 0.01


def test_equations_16_to_22():
    fusion = set_weights(
        blocks.ChannelAttentionFusion(channels=2, reduction_ratio=2),
        v1_weight=[1.0, 0.0],
        v2_weight=[log(3) / 6] * 2 + [0.0] * 2 + [-log(3) / 6] * 2,
    )
    # For the first flight S = 1 + 2 + 3, so the weights are 3/4, 1/2 and 1/4. For the second the ReLU gives S = 0.
    fused = fusion(tensor([[1.0, 4], [-1, 4]]), tensor([[2.0, 2], [-2, 2]]), tensor([[3.0, 8], [-3, 8]]))
    close(fused, [[2.5, 6], [-3, 7]])


def test_equations_23_and_24():
    delays, gaps = tensor([[30.0, 60, 999]] * 3), tensor([[1.0, 3, 0]] * 3)
    y_prop = blocks.ChainPropagation()(delays, gaps, tensor([[YES, YES, NO], [NO, YES, NO], [NO] * 3]))
    close(y_prop, [(30 * exp(-1) + 60 * exp(-3)) / (exp(-1) + exp(-3)), 60, 0])


@pytest.mark.parametrize("planted", [0.3, sqrt(3)])
def test_beta_recovers_a_planted_decay(planted):
    delays, gaps, is_leg = 40 * torch.rand(2000, 3), (2 * torch.rand(2000, 3)).cumsum(dim=1), torch.rand(2000, 3) < 0.8
    weights = torch.exp(-planted * gaps) * is_leg
    target = (weights * delays).sum(dim=1) / weights.sum(dim=1).clamp(min=1e-9) + torch.randn(2000)
    chain = blocks.ChainPropagation()
    optimiser = torch.optim.Adam(chain.parameters(), lr=0.03)
    for _ in range(300):
        optimiser.zero_grad()
        (chain(delays, gaps, is_leg) - target).square().mean().backward()
        optimiser.step()
    assert chain.beta.item() == pytest.approx(planted, abs=0.05)


@pytest.mark.parametrize("length", [2, 14, 17])
def test_the_tcn_baseline_equals_whole_dilated_convolutions(length):
    encoder, panel = random_panel(300_000)
    network = Tcn(encoder, TftDcpConfig(hidden_size=8, sequence_length=length)).eval()
    batch = panel.batch(torch.arange(299_990, 300_000), torch.zeros(10, dtype=torch.int64), length)
    steps = network.embed(network.with_static(batch)).transpose(1, 2)
    for level, layer in enumerate(network.layers):
        weight, padded = layer.weight.view(8, 4, 8).transpose(1, 2), torch.nn.functional.pad(steps, (3 * 4**level, 0))
        steps = steps + torch.conv1d(padded, weight, layer.bias, dilation=4**level).relu()
    torch.testing.assert_close(network(batch), network.forecast(network.head(steps[:, :, -1])))
