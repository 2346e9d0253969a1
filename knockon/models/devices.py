"""Where a network trains, and how one step of its training runs there. This imports torch."""

import sys
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from knockon.errors import UserError
from knockon.models.device_names import DeviceName

# Nothing here is compiled, yet torch's optimisers load Triton, which prints pages of leak warnings as a step ends.
sys.modules.setdefault("triton", None)  # type: ignore[arg-type]

CPU = torch.device("cpu")
WARM_UP_STEPS = 3  # a capture fails unless the libraries and the optimiser have allocated their state before it


def choose_device(name: DeviceName, report: Callable[[str], None] = print) -> torch.device:
    """A GPU is tried before it is chosen, because torch also lists cards that it has no kernels for."""
    if name == "auto":
        found = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    else:
        found = name
    try:
        square = torch.ones(2, 2, device=found)
        (square @ square).sum().item()
    except (RuntimeError, AssertionError) as error:  # a build of torch without CUDA raises the second
        problem = f"torch {torch.__version__} cannot use the {found} device: {str(error).strip().splitlines()[0]}"
        if name != "auto":
            raise UserError(f'{problem}. Install a build of torch for this GPU, or set device = "auto"') from error
        report(f"{problem}. Training on the CPU")
        return CPU
    return torch.device(found)


def name_of(device: torch.device) -> str:
    return f"the {torch.cuda.get_device_name(device) if device.type == 'cuda' else device.type.upper()}"


class TrainingStep:
    """Loss, gradients and AdamW's update.

    These networks are so small that a GPU spends most of a step waiting for Python to launch the next kernel. So on
    CUDA the step is captured once as a graph and then replayed. Unlike torch.compile, that needs no compiler.
    """

    def __init__(
        self,
        loss: Callable[..., Tensor],
        groups: list[dict[str, Any]],
        device: torch.device,
        max_norm: float | None = None,
        can_capture: bool = True,
    ) -> None:
        """A loss can be captured if all of its work, random draws included, is done on the device."""
        self.loss, self.device, self.max_norm = loss, device, max_norm
        self.is_captured = can_capture and device.type == "cuda"
        self.parameters = [parameter for group in groups for parameter in group["params"]]
        # A graph would freeze a plain number, so there the rate is a tensor that changes in place.
        rate = torch.zeros((), device=device) if self.is_captured else 0.0
        self.optimiser = torch.optim.AdamW(groups, rate, fused=True, capturable=self.is_captured)
        self._steps = 0
        self._graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, rate: float, *inputs: Tensor) -> Tensor:
        """Returns the loss, without waiting for the device. The next step may overwrite it."""
        for group in self.optimiser.param_groups:
            group["lr"] = group["lr"].fill_(rate) if self.is_captured else rate
        self._steps += 1
        if self.is_captured and self._graph is None and self._steps > WARM_UP_STEPS:
            self._capture(inputs)
        if self._graph is None or inputs[0].shape != self._inputs[0].shape:
            return self._run(*(each.to(self.device) for each in inputs))
        for captured, given in zip(self._inputs, inputs, strict=True):
            captured.copy_(given)
        self._graph.replay()
        return self._loss

    def _run(self, *inputs: Tensor) -> Tensor:
        self.optimiser.zero_grad()
        loss = self.loss(*inputs)
        loss.backward()
        if self.max_norm:
            torch.nn.utils.clip_grad_norm_(self.parameters, self.max_norm, foreach=self.device.type != "mps")
        self.optimiser.step()
        return loss.detach()

    def _capture(self, inputs: tuple[Tensor, ...]) -> None:
        """Record a step without running it."""
        self._inputs, self._graph = [each.to(self.device, copy=True) for each in inputs], torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph, capture_error_mode="thread_local"):
            self._loss = self._run(*self._inputs)
