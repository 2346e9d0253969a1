import numpy as np
import pyarrow as pa

from knockon.models.inputs import Inputs


def test_mostly_missing_inputs_are_dropped_and_unseen_categories_are_missing():
    table = pa.table(
        {
            "horizon_min": [15, 15, 1440, 1440, 1440],
            "rare": [None, None, 1, 1, 1],
            "near": [1, 2, None, None, None],
            "carrier": list("BABAB"),
        }
    )
    inputs = Inputs.fit(table, ["rare", "near", "carrier"])
    assert inputs.dropped == ["rare"]
    np.testing.assert_array_equal(
        inputs.matrix(pa.table({"near": [None, 3], "carrier": ["B", "Z"]})), [[1, np.nan], [np.nan, 3]]
    )
