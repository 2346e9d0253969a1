"""How fast the default model scores stored features: python -m benchmarks.default_model HOME MONTH"""

import sys
import time

import numpy as np

from knockon.schema.inputs import FEATURES_AT_ANY_TIME
from knockon.storage.database import connect
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.training.models import default_scoring
from knockon.training.registry import DEFAULT
from knockon.training.versions import latest_version

home = Home.at(sys.argv[1])
model = default_scoring.load(latest_version(home, DEFAULT.name))
with connect(home) as db:
    rows = db.sql(
        f"{PartitionSet.ending(home, FEATURES_AT_ANY_TIME, sys.argv[2]).select} limit 200000"
    ).to_arrow_table()
departure = model.departure(rows, offsets := np.zeros(len(rows)))
for name, work in (
    ("every number", lambda: model.predict(rows, model.departure(rows, offsets), offsets)),
    ("reasons", lambda: model.reasons(rows, departure)),
):
    start = time.perf_counter()
    work()
    print(f"{name}: {len(rows) / (time.perf_counter() - start):,.0f} rows a second, on {len(rows):,} rows")
