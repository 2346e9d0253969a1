"""One class for each named block of the paper's section 3.2."""

import torch
from torch import Tensor, nn
from torch.nn import functional

KERNEL = 4


class GatedLinearUnit(nn.Module):
    """Equation 9: sigmoid(W4 x + b4) ⊙ (W5 x + b5)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.w4, self.w5 = nn.Linear(inputs, outputs), nn.Linear(inputs, outputs)

    def forward(self, gamma: Tensor) -> Tensor:
        value: Tensor = self.w5(gamma)
        return torch.sigmoid(self.w4(gamma)) * value


class GatedResidualNetwork(nn.Module):
    """Equations 7 to 10."""

    def __init__(self, size: int, dropout: float, has_context: bool = False) -> None:
        super().__init__()
        self.w2, self.w1 = nn.Linear(size, size), nn.Linear(size, size)
        self.w3 = nn.Linear(size, size, bias=False) if has_context else None
        self.dropout, self.glu, self.norm = nn.Dropout(dropout), GatedLinearUnit(size, size), nn.LayerNorm(size)

    def forward(self, a: Tensor, context: Tensor | None = None) -> Tensor:
        eta_2 = functional.elu(self.w2(a) if self.w3 is None else self.w2(a) + self.w3(context))
        eta_1 = self.dropout(self.w1(eta_2))
        normed: Tensor = self.norm(a + self.glu(eta_1))
        return normed


class CausalConvolution(nn.Module):
    """Step t sees steps t - 3d, t - 2d, t - d and t. A 2D convolution lets the channels stay last in memory."""

    def __init__(self, inputs: int, outputs: int, dilation: int) -> None:
        super().__init__()
        self.reach = (KERNEL - 1) * dilation
        self.convolution = nn.Conv2d(inputs, outputs, (1, KERNEL), dilation=(1, dilation))

    def forward(self, steps: Tensor) -> Tensor:
        image = functional.pad(steps, (0, 0, self.reach, 0))[:, None].permute(0, 3, 1, 2)
        convolved: Tensor = self.convolution(image)
        return convolved.permute(0, 2, 3, 1).squeeze(1)


def dilations(length: int) -> list[int]:
    """1, 4, 16 and so on, until the last step sees the first."""
    return [KERNEL**level for level in range(length) if KERNEL**level < length]


class GatedConvolution(nn.Module):
    """A dilated causal convolution on a gated residual connection: x + sigmoid(gate(x)) ⊙ value(x)."""

    def __init__(self, channels: int, dilation: int) -> None:
        super().__init__()
        self.gate_and_value = CausalConvolution(channels, 2 * channels, dilation)

    def forward(self, steps: Tensor, is_step: Tensor) -> Tensor:
        # A masked step is zero on its way into the convolution, exactly like the padding beyond the window.
        gate, value = self.gate_and_value(steps * is_step[..., None]).chunk(2, dim=-1)
        return torch.addcmul(steps, torch.sigmoid(gate.contiguous()), value)  # a strided sigmoid is not vectorised


class TemporalConvolutionalNetwork(nn.Module):
    """Equations 5 and 6: the flight's own vector, and the mean over its task's known steps."""

    def __init__(self, channels: int, length: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(GatedConvolution(channels, dilation) for dilation in dilations(length))

    def forward(self, steps: Tensor, is_step: Tensor) -> tuple[Tensor, Tensor]:
        for layer in self.layers:
            steps = layer(steps, is_step)
        weights = is_step / is_step.sum(dim=1, keepdim=True)
        return steps[:, -1], (weights[..., None] * steps).sum(dim=1)


class HistoricalRetrieval(nn.Module):
    """Equations 12 to 15, over the top-k vectors that a search found. With none found, h_f is h_current."""

    def __init__(self, alpha: float) -> None:
        super().__init__()
        self.alpha = alpha

    def forward(self, h_current: Tensor, h_similar: Tensor, is_found: Tensor) -> Tensor:
        directions = functional.normalize(h_similar, dim=-1)
        similarity = (directions * functional.normalize(h_current, dim=-1)[:, None]).sum(dim=-1)
        mu = masked_softmax(similarity, is_found)
        h_retrieved = (mu[..., None] * h_similar).sum(dim=1)
        h_f = self.alpha * h_current + (1 - self.alpha) * h_retrieved
        return torch.where(is_found.any(dim=1, keepdim=True), h_f, h_current)


class ChannelAttentionFusion(nn.Module):
    """MS-CA-EFM, equations 16 to 22. A flight has one value per channel, so the pooling of 17 leaves it as it is."""

    def __init__(self, channels: int, reduction_ratio: int) -> None:
        super().__init__()
        self.v1 = nn.Linear(channels, channels // reduction_ratio, bias=False)
        self.v2 = nn.Linear(channels // reduction_ratio, 3 * channels, bias=False)

    def forward(self, h_global: Tensor, h_f: Tensor, h_current: Tensor) -> Tensor:
        z = h_current + h_f + h_global
        a_1, a_2, a_3 = torch.sigmoid(self.v2(functional.relu(self.v1(z)))).chunk(3, dim=-1)
        return a_1 * h_global + a_2 * h_f + a_3 * h_current


class ChainPropagation(nn.Module):
    """Equations 23 and 24: earlier legs' delays, weighted by exp(-β Δt). Zero where no leg is known."""

    def __init__(self) -> None:
        super().__init__()
        self.beta = nn.Parameter(torch.tensor(1.0))

    def forward(self, y_prev: Tensor, delta_t_hours: Tensor, is_leg: Tensor) -> Tensor:
        return (masked_softmax(-self.beta * delta_t_hours, is_leg) * y_prev).sum(dim=1)


def masked_softmax(scores: Tensor, is_present: Tensor) -> Tensor:
    """All zeros, not NaN, where nothing is present."""
    return scores.float().masked_fill(~is_present, -1e30).softmax(dim=-1) * is_present
