"""What `compare` and `replicate` print."""

from knockon.assets.storage import warehouse
from knockon.assets.storage.home import SIMULATED_NOTICE, Home
from knockon.dagster_project.display import print_table

# The first is the one that gets an interval and a test.
MEASURES = {"absorbscore": ("auc", "accuracy", "average_precision"), "tft_dcp": ("mae", "rmse", "r2", "auc")}


def print_comparison(home: Home, papers: list[str]) -> None:
    if home.is_simulated:
        print(SIMULATED_NOTICE)
    for paper in papers:
        main, *others = MEASURES[paper]
        cells = [(main, "{:.3f}", "value"), (main, "{:.3f} to {:.3f}", "low, high"), (main, "{:.3f}", "value_all")]
        cells += [
            (main, "{:+.3f}", "difference"),
            (main, "{:.3f}", "p_value"),
            *((name, "{:.3f}", "value") for name in others),
        ]
        shown = ", ".join(
            f"max(format('{style}', {values})) filter (metric = '{name}')" for name, style, values in cells
        )
        with warehouse.read(home) as db:
            rows = db.execute(
                f"select contender, format('{{:,}}', training_samples), {shown} from model_comparison "
                "where horizon_min is null and paper = ? group by contender, training_samples order by contender",
                [paper],
            ).fetchall()
        print(f"{paper}: all horizons together, without swapped legs and (all) with them\n")
        names = ["contender", "samples", main, "95% interval", "(all)", "against full", "p", *others]
        print_table(names, rows, [False, *[True] * (len(names) - 1)])
        print()
    print(f"More is in the tables model_comparison, comparison_slices and thresholds of {home.warehouse}")


def print_replication(home: Home, papers: list[str]) -> None:
    if home.is_simulated:
        print(SIMULATED_NOTICE)
    for paper in papers:
        with warehouse.read(home) as db:
            rows = db.execute(
                "select first_day, last_day, horizon_min, contender, slice, metric, "
                "format('{:.3f}', columns('_value$')) from replication where paper = ? "
                "and (slice = 'all' or hindsight_value is not null) order by slice, contender, metric",
                [paper],
            ).fetchall()
        first_day, last_day, horizon = rows[0][:3]
        print(f"{paper}, on {first_day} to {last_day}; point-in-time is {horizon} minutes before departure\n")
        names = ["contender", "slice", "metric", "published", "its protocol (HINDSIGHT)", "point-in-time"]
        print_table(names, [row[3:] for row in rows], [False] * 3 + [True] * 3)
        print()
    print("Figures with hindsight are no forecast's accuracy. They are stored only in the table replication.")
