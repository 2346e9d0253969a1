"""The TFT-DCP paper's unsupervised step: flag flights that lie apart from every dense group. None is removed."""

import numpy as np
import pyarrow as pa

from knockon.assets.turns import one_at_a_time

AXES = ["delay_cell", "en_route_cell", "schedule_cell"]
NEIGHBOURS = 10


@one_at_a_time()
def lonely_cells(cells: pa.Table) -> pa.Table:
    """The grid cells that DBSCAN calls noise. Clustering weighted cells costs the same for any number of flights."""
    from sklearn.cluster import DBSCAN

    if cells.num_rows == 0:
        return cells
    points = np.column_stack([cells[axis].to_numpy() for axis in AXES])
    clusters = DBSCAN(eps=1, min_samples=NEIGHBOURS).fit_predict(points, sample_weight=cells["flights"].to_numpy())
    return cells.filter(clusters == -1)
