from dataclasses import dataclass
from typing import Any

from knockon.models.device_names import DeviceName

AS_PUBLISHED: dict[str, Any] = {"case_outcomes": False, "tafs": False, "default_inputs": False}


@dataclass(frozen=True)
class TftDcpConfig:
    # The paper's section 4.2.2.
    hidden_size: int = 128
    sequence_length: int = 14
    batch_size: int = 256
    learning_rate: float = 1e-3
    dropout: float = 0.1
    # What the paper leaves open.
    tcn_channels: int = 32
    top_k: int = 5
    alpha: float = 0.7
    reduction_ratio: int = 8
    weight_decay: float = 0.05
    # Departures from the paper: what the retrieved cases led to, and two more groups of inputs.
    case_outcomes: bool = True
    tafs: bool = True
    default_inputs: bool = True
    # How long to train, and where.
    epochs: int = 6
    cpu_samples: int = 4_000_000
    patience: int = 4
    device: DeviceName = "auto"
    gpu_batch_size: int = 4096
    seed: int = 0
    # The retrieval database.
    ordinary_per_day: int = 100
    analogs_from_p_late: float = 0.5
    # The comparison with baselines and ablations.
    comparison_samples: int = 300_000
    slow_baseline_samples: int = 20_000
    comparison_rows: int = 20_000

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            least = 0 if name in ("seed", "ordinary_per_day") or isinstance(value, float) else 1
            if not isinstance(value, str | bool) and value < least:
                raise ValueError(f"{name} must be at least {least}")
        if max(self.alpha, self.dropout, self.analogs_from_p_late) > 1:
            raise ValueError("alpha, dropout and analogs_from_p_late must be at most 1")
        if self.hidden_size < max(4, self.reduction_ratio) or self.sequence_length < 2:
            raise ValueError("hidden_size must be at least 4 and reduction_ratio, and sequence_length at least 2")
