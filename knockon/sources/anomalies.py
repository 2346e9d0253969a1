"""The TFT-DCP paper's unsupervised step: flag the flights that lie apart from every dense group. None is removed."""

import numpy as np
import pyarrow as pa

from knockon.storage.locks import LIBRARY_LOCK

AXES = ["delay_cell", "en_route_cell", "schedule_cell"]
NEIGHBOURS = 10


def noise_cells(cells: pa.Table) -> pa.Table:
    """The grid cells that DBSCAN calls noise. Clustering weighted cells costs the same for any number of flights."""
    if cells.num_rows == 0:
        return cells
    points = np.column_stack([cells[axis].to_numpy() for axis in AXES])
    with LIBRARY_LOCK:
        from sklearn.cluster import DBSCAN

        clusters = DBSCAN(eps=1, min_samples=NEIGHBOURS).fit_predict(points, sample_weight=cells["flights"].to_numpy())
    return cells.filter(clusters == -1)
