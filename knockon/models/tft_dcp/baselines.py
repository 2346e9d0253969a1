"""The networks of the paper's table 2, on TFT-DCP's inputs. Informer and TFT come from neuralforecast."""

import logging
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from knockon.models.tft_dcp.blocks import KERNEL, dilations
from knockon.models.tft_dcp.config import TftDcpConfig
from knockon.models.tft_dcp.encoding import Encoder
from knockon.models.tft_dcp.network import Forecast, Network, prediction_head
from knockon.models.tft_dcp.panel import OUTCOMES, Batch


class Baseline(Network):
    def with_static(self, batch: Batch) -> Tensor:
        """The static inputs repeated at each step, for networks that have no other place for them."""
        static, steps = self.centred(batch)
        return torch.cat([steps, static[:, None].expand(-1, steps.shape[1], -1)], dim=-1) * batch.is_step[..., None]


class Lstm(Baseline):
    def __init__(self, encoder: Encoder, config: TftDcpConfig) -> None:
        super().__init__(encoder)
        self.lstm = nn.LSTM(self.step_size + self.static_size, config.hidden_size, batch_first=True)
        self.dropout, self.head = nn.Dropout(config.dropout), prediction_head(config.hidden_size, config.hidden_size)

    def forward(self, batch: Batch, search: None = None) -> Forecast:
        return self.forecast(self.head(self.dropout(self.lstm(self.with_static(batch))[0][:, -1])))


class Tcn(Baseline):
    """Only the last step is read, so each dilated layer is worked out just where the next one looks at it."""

    def __init__(self, encoder: Encoder, config: TftDcpConfig) -> None:
        super().__init__(encoder)
        size = config.hidden_size
        self.embed = nn.Linear(self.step_size + self.static_size, size)
        self.layers = nn.ModuleList(nn.Linear(KERNEL * size, size) for _ in dilations(config.sequence_length))
        self.dropout, self.head = nn.Dropout(config.dropout), prediction_head(size, size)

    def forward(self, batch: Batch, search: None = None) -> Forecast:
        steps = self.embed(self.with_static(batch))
        for layer in self.layers:
            windows = functional.pad(steps, (0, 0, -steps.shape[1] % KERNEL, 0)).unflatten(1, (-1, KERNEL))
            steps = windows[:, :, -1] + functional.relu(layer(windows.flatten(2)))
        return self.forecast(self.head(self.dropout(steps[:, -1])))


class LibraryBaseline(Baseline):
    """A one-step forecast of the task's delay series, with every input given as a covariate known in advance."""

    def __init__(self, encoder: Encoder, config: TftDcpConfig, name: str) -> None:
        import neuralforecast.models
        from neuralforecast.losses.pytorch import MQLoss

        super().__init__(encoder)
        logging.getLogger("lightning_fabric").setLevel(logging.ERROR)
        self.has_static = name == "TFT"
        covariates = self.step_size + (0 if self.has_static else self.static_size)
        options: dict[str, Any] = (
            {"stat_exog_list": [f"s{n}" for n in range(self.static_size)]} if self.has_static else {}
        )
        self.model = getattr(neuralforecast.models, name)(
            h=1,
            input_size=config.sequence_length - 1,
            hidden_size=config.hidden_size,
            dropout=config.dropout,
            futr_exog_list=[f"x{n}" for n in range(covariates)],
            loss=MQLoss(quantiles=[0.1, 0.5, 0.9]),  # only to ask for three outputs
            random_seed=config.seed,
            **options,
        )

    def forward(self, batch: Batch, search: None = None) -> Forecast:
        static, steps = self.centred(batch)
        windows = {
            "insample_y": batch.steps[:, :-1, -OUTCOMES, None],
            "insample_mask": batch.is_step[:, :-1, None],
            "futr_exog": steps if self.has_static else self.with_static(batch),
            "hist_exog": None,
            "stat_exog": static if self.has_static else None,
        }
        return self.forecast(self.model(windows)[:, -1])
