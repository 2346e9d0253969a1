from dataclasses import dataclass


@dataclass(frozen=True)
class TwoStageConfig:
    tuning_trials: int = 6
    tuning_seconds: float = 150
    tuning_rows: int = 30_000
    stage_one_rows: int = 200_000
    training_rows: int = 1_500_000
    comparison_rows: int = 200_000
    f_beta: float = 2.0
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.tuning_rows, self.stage_one_rows, self.training_rows, self.comparison_rows) < 1000:
            raise ValueError("each row limit must be at least 1000")
        if min(self.tuning_trials, self.tuning_seconds, self.seed) < 0 or self.f_beta <= 0:
            raise ValueError("f_beta must be positive, and no setting may be negative")
