"""The TFT-DCP paper's unsupervised step: flag the flights that lie apart from every dense group. None is removed."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from knockon.storage.locks import LIBRARY_LOCK

NEIGHBOURS = 10


def anomalies(flights: pa.Table) -> NDArray[np.bool_]:
    """The flown flights that DBSCAN calls noise. Clustering weighted grid cells makes it quick."""
    is_flown = ~flights["is_cancelled"].to_numpy()
    is_anomaly = np.zeros(flights.num_rows, bool)
    if not is_flown.any():
        return is_anomaly
    dep, arr, block, distance = (
        flights[name].to_numpy()[is_flown]
        for name in ("dep_delay_min", "arr_delay_min", "sched_block_min", "distance_km")
    )
    # The cells are wider for larger values.
    axes = (
        2 * np.arcsinh(dep / 15),
        3 * np.arcsinh(np.nan_to_num(arr - dep) / 15),
        4 * np.log(block / (35 + distance / 13)),
    )
    steps = [(axis := np.rint(each).astype(np.intp)) - axis.min() for each in axes]
    shape = tuple(each.max() + 1 for each in steps)
    cells = np.ravel_multi_index(steps, shape)
    counts = np.bincount(cells)
    used = np.flatnonzero(counts)
    with LIBRARY_LOCK:
        from sklearn.cluster import DBSCAN

        points = np.column_stack(np.unravel_index(used, shape))
        clusters = DBSCAN(eps=1, min_samples=NEIGHBOURS).fit_predict(points, sample_weight=counts[used])
    is_noise = np.zeros(len(counts), bool)
    is_noise[used] = clusters == -1
    is_anomaly[is_flown] = is_noise.take(cells)
    return is_anomaly
