from dataclasses import dataclass

from knockon.models.device_names import DeviceName


@dataclass(frozen=True)
class DefaultConfig:
    network_rows: int = 9_000_000
    network_samples: int = 20_000_000
    epochs: int = 3
    tree_rows: int = 1_200_000
    trees: int = 280
    device: DeviceName = "auto"
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.network_rows, self.network_samples, self.tree_rows) < 1000:
            raise ValueError("each limit on rows or samples must be at least 1000")
        if self.epochs < 1 or self.trees < 5 or self.seed < 0:
            raise ValueError("epochs must be at least 1, trees at least 5, and seed at least 0")
