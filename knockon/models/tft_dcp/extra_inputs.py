"""Inputs that the paper does not have. Only the flight itself has them, and not its task's earlier flights."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from knockon.models.inputs import Floats, Inputs, compress, numbers

Knots = dict[str, list[list[float]]]  # by input, some of its values and the codes that they get
TAFS, DEFAULT_INPUTS = "tafs", "default_inputs"  # the groups, each named after its setting
LEVELS = 254  # a value is stored in one byte, from 1 up, and 0 stands for none
MOST_MISSING = 0.97
TAF_OUTAGE_SHARE = 0.12  # of the training samples lose their TAFs, so that a forecast can do without them


def fit_knots(rows: pa.Table, names: Sequence[str]) -> Knots:
    """Half of the codes are shared out by rank and half by size, so that common values and rare ones both get some."""
    knots = {}
    for name in Inputs.fit(rows, names, MOST_MISSING).numeric:
        values = _values(rows, name)
        values = np.sort(values[~np.isnan(values)])
        points = np.unique(np.quantile(values, [*np.linspace(0.001, 0.95, 20), 0.98, 0.99, 0.995, 0.999]))
        if len(points) > 1:
            positions = (points, (values.searchsorted(points) + values.searchsorted(points, "right")) / 2)
            shares = np.mean([(each - each[0]) / (each[-1] - each[0]) for each in positions], axis=0)
            knots[name] = [points.tolist(), (1 + LEVELS * shares).tolist()]
    return knots


def encode(rows: pa.Table, groups: Mapping[str, Knots]) -> NDArray[np.uint8]:
    columns = [
        np.interp(_values(rows, name), points, codes)
        for knots in groups.values()
        for name, (points, codes) in knots.items()
    ]
    return np.nan_to_num(np.array(columns, np.float32)).round().astype(np.uint8).reshape(len(columns), len(rows)).T


def _values(rows: pa.Table, name: str) -> Floats:
    return compress(numbers(rows, name)) if name.endswith("_min") else numbers(rows, name)


class ExtraInputs(nn.Module):
    """Embeds one group's columns of the codes, with a flag for each that is missing."""

    def __init__(self, groups: Mapping[str, Knots], group: str, size: int, dropout: float) -> None:
        super().__init__()
        start = sum(len(groups[name]) for name in list(groups)[: list(groups).index(group)])
        self.columns = slice(start, start + len(groups[group]))
        self.outage_share = TAF_OUTAGE_SHARE if group == TAFS else 0
        self.dropout, self.embed = nn.Dropout(dropout), nn.Linear(2 * len(groups[group]), size, bias=False)

    def forward(self, codes: Tensor) -> Tensor:
        codes = codes[:, self.columns].float()
        if self.training and self.outage_share:
            codes = codes * (torch.rand_like(codes[:, :1]) >= self.outage_share)
        is_known = codes > 0
        values = self.dropout((4 * codes / LEVELS - 2) * is_known)
        embedded: Tensor = self.embed(torch.cat([values, (~is_known).float()], dim=-1))
        return embedded
