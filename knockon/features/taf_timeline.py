"""What an airport's latest TAF, at any minute, said of any later hour."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from knockon.features.rank_index import Int64s
from knockon.features.timelines import Int32s, LatestValues
from knockon.rules import TAF_HOURS

Floats = NDArray[np.float32]

KEYS = ("by_airport", "issued", "hour")
# By name, the measure that is averaged, and the first and last hour of the mean, counted from the hour in question.
MEANS = {
    "severity_around": ("severity", -2, 2),
    "severity_6h": ("severity", -6, -1),
    "severity_12h": ("severity", -12, -1),
    "thunder_around": ("thunder", -2, 2),
    "snow_12h": ("snow", -12, 2),
    "precipitation_around": ("precipitation", -3, 3),
}


class TafTimeline:
    """Each measure is a grid with a row for each TAF, and a column for each hour from that of its issue.

    The first row is empty, so the first cell stands for no forecast.
    """

    def __init__(self, hours: pa.Table) -> None:
        airport, issued, hour = (hours[name].to_numpy() for name in KEYS)
        airports, code = np.unique(airport, return_inverse=True)
        _, first, taf = np.unique(code << 32 | issued, return_index=True, return_inverse=True)
        self._issued = np.concatenate([[0], issued[first]])
        self.grids: dict[str, Floats] = {}
        for name in hours.drop_columns(KEYS).column_names:
            self.grids[name] = np.full((len(first) + 1, TAF_HOURS), np.nan, np.float32)
            self.grids[name][taf + 1, hour - issued // 60] = hours[name].cast(pa.float32()).to_numpy()
        is_covered = ~np.isnan(self.grids["severity"])
        self.grids |= {name: _window_mean(self.grids[measure], *span) for name, (measure, *span) in MEANS.items()}
        for grid in self.grids.values():
            grid[~is_covered] = np.nan
        # A timeline's keys must each end with an empty state.
        since = np.append(issued[first], np.full(len(airports), issued.max() + TAF_HOURS * 60))
        rows = np.append(np.arange(1, len(first) + 1), np.zeros(len(airports), int))
        states = pa.StructArray.from_arrays([since, rows], ["since", "row"])
        self._latest = LatestValues(pa.array(np.append(airport[first], airports)), states)

    def codes_of(self, airports: pa.Array) -> Int64s:
        return self._latest.codes_of(airports)

    def cells(self, codes: Int64s, cutoff: Int32s, moment: Int32s) -> Int64s:
        """Where the grids have each moment's hour, by the TAF that was the latest at its cutoff."""
        found = self._latest.measures["row"].take(self._latest.rows_at(codes, cutoff))
        taf = found.fill_null(0).to_numpy()
        lead = moment // 60 - self._issued[taf] // 60
        return np.asarray(np.where((moment >= cutoff) & (lead < TAF_HOURS), taf * TAF_HOURS + lead, 0))

    def values(self, measure: str, cells: Int64s) -> Floats:
        return self.grids[measure].ravel().take(cells)

    def issued(self, cells: Int64s) -> Int64s:
        return np.asarray(self._issued[cells // TAF_HOURS])


def _window_mean(grid: Floats, first: int, last: int) -> Floats:
    """Over those hours of the window that the TAF covers."""
    offset = np.arange(TAF_HOURS)[:, None] - np.arange(TAF_HOURS)
    window = ((offset >= first) & (offset <= last)).astype(float)
    with np.errstate(invalid="ignore"):
        return np.asarray((np.nan_to_num(grid) @ window) / (~np.isnan(grid) @ window), np.float32)
