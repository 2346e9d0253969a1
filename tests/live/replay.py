"""Forecast stored days through `forecast`, as a planner with an old warehouse would, to set beside a backtest."""

import shutil

from knockon.live.backtest import file_days
from knockon.live.flights import operating_day
from knockon.schema import KEY
from knockon.schema.backtest import KEPT_FORECASTS, WITHOUT_INPUTS
from knockon.training.versions import Version
from tests.live.support import forecast_of, stored_days_as_file
from tests.support import make_home


def planners_home(home, version, last_month, folder):
    """With the version in service, the flights up to a month, and the weather."""
    old = make_home(folder)
    shutil.copytree(version.folder, old.models / "default" / version.name)
    Version(old, "default", version.name).put_in_service()
    for folder in home.tables.glob("weather*"):
        shutil.copytree(folder, old.tables / folder.name)
    (old.tables / "flights").mkdir()
    for path in home.tables.glob("flights/[0-9]*"):
        if path.name[:7] <= last_month:
            shutil.copy2(path, old.tables / "flights")
    return old


def paired_forecasts(home, old_home, backtested, moments, folder):
    """Each of the backtest's rows whose cutoff is one of the moments, with the live forecast's row."""
    pairs = []
    for moment in moments:
        path = stored_days_as_file(home, folder / "today.csv", *file_days(home, operating_day(moment)))
        live = {tuple(row[name] for name in KEY): row for row in forecast_of(old_home, path, moment)[0]}
        rows = [row for row in backtested if row["cutoff_utc"] == moment and row["scenario"] not in WITHOUT_INPUTS]
        pairs += [(row, live[tuple(row[name] for name in KEY)]) for row in rows]
    return pairs


def largest_differences(pairs):
    """Of the chances, and of the percentiles, where rounding can tip a whole minute."""
    gaps = {
        name: max(abs((one.get(name) or 0) - (other[name] or 0)) for one, other in pairs) for name in KEPT_FORECASTS
    }
    return max(gaps.pop("p_late"), gaps.pop("p_arr_late")), max(gaps.values())
