"""What the two papers report, and on which days."""

from dataclasses import dataclass
from datetime import date
from statistics import fmean

Figures = dict[tuple[str, str, str], float]  # by contender, slice and metric


@dataclass(frozen=True)
class Paper:
    months: tuple[str, str]
    figures: Figures
    train_until: str = ""
    validate_until: str = ""
    test_periods: tuple[tuple[date, date], ...] = ()
    uses_gpu: bool = False


def _table(metrics: tuple[str, ...], slice_name: str = "all", **rows: tuple[float, ...]) -> Figures:
    return {
        (name, slice_name, metric): value
        for name, row in rows.items()
        for metric, value in zip(metrics, row, strict=True)
    }


def _scenarios(slice_name: str, **rows: tuple[tuple[float, ...], ...]) -> Figures:
    """The paper's table 3 has three scenarios. Other dates have no such scenarios, so their mean is compared."""
    return _table(
        ERRORS,
        slice_name,
        **{name: tuple(round(fmean(values), 3) for values in zip(*row, strict=True)) for name, row in rows.items()},
    )


ERRORS = ("mae", "rmse", "r2")
AT_THRESHOLD = ("accuracy", "precision_yes", "recall_yes", "f1_yes")

PAPERS = {
    # Tables I and II, and section V-B.
    "absorbscore": Paper(
        ("2023-06", "2023-08"),
        _table(
            ("accuracy", "auc"),
            logistic_regression=(0.803, 0.794),
            decision_tree=(0.859, 0.826),
            random_forest=(0.861, 0.851),
            xgboost=(0.869, 0.865),
        )
        | _table(("auc", "average_precision"), two_stage=(0.898, 0.828))
        | _table(AT_THRESHOLD, "threshold=half", two_stage=(0.8752, 0.7224, 0.7339, 0.7281))
        | _table(AT_THRESHOLD, "threshold=best_f1", two_stage=(0.8917, 0.8218, 0.6697, 0.7380))
        | _table(("accuracy", "f1_yes"), "threshold=half", stage_one=(0.851, 0.8770))
        | _table(("accuracy", "f1_yes"), "threshold=best_f1", stage_one=(0.856, 0.8866)),
    ),
    # Tables 2 to 4.
    "tft_dcp": Paper(
        ("2023-01", "2024-07"),
        _table(
            ERRORS,
            historical_average=(5.87, 12.59, 0.68),
            lstm=(4.81, 10.23, 0.74),
            informer=(3.99, 8.86, 0.84),
            tcn=(3.78, 8.82, 0.85),
            tft=(3.54, 8.45, 0.87),
            ablation_1_dynamic=(3.86, 7.62, 0.79),
            ablation_2_retrieval=(3.51, 6.49, 0.85),
            ablation_3_fusion=(3.36, 6.47, 0.87),
            ablation_4_full=(3.23, 6.25, 0.92),
        )
        | _scenarios(
            "period=normal",
            ablation_4_full=((3.12, 6.08, 0.94), (2.94, 6.13, 0.94), (3.08, 6.06, 0.93)),
            informer=((3.56, 7.54, 0.86), (3.52, 8.66, 0.85), (3.57, 8.57, 0.87)),
            tft=((3.35, 8.12, 0.88), (3.42, 8.21, 0.87), (3.24, 7.95, 0.89)),
        )
        | _scenarios(
            "period=extreme",
            ablation_4_full=((3.36, 6.45, 0.89), (3.44, 6.52, 0.91), (3.46, 6.25, 0.88)),
            informer=((4.31, 9.81, 0.83), (4.17, 9.25, 0.79), (4.64, 9.34, 0.81)),
            tft=((3.77, 9.13, 0.85), (3.81, 8.97, 0.84), (3.67, 8.3, 0.86)),
        ),
        "2023-10-31",
        "2023-12-31",
        (
            (date(2024, 1, 13), date(2024, 1, 16)),
            (date(2024, 5, 28), date(2024, 5, 29)),
            (date(2024, 7, 18), date(2024, 7, 20)),
        ),
        uses_gpu=True,
    ),
}
