"""How fast the default model scores stored features: python -m benchmarks.default_model HOME MONTH"""

import sys
import time

import numpy as np

from knockon.schema import FEATURES
from knockon.storage.database import connect
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.training.models import default
from knockon.training.registry import DEFAULT
from knockon.training.versions import latest_version

home = Home.at(sys.argv[1])
model = default.load(latest_version(home, DEFAULT.name), DEFAULT.target)
with connect(home) as db:
    rows = db.sql(f"{PartitionSet.ending(home, FEATURES, sys.argv[2]).select} limit 500000").to_arrow_table()
for name, work, size in (
    ("every number", lambda: model.predict(rows, np.zeros(len(rows))), len(rows)),
    ("reasons", lambda: model.reasons(rows[:50_000]), min(len(rows), 50_000)),
):
    start = time.perf_counter()
    work()
    print(f"{name}: {size / (time.perf_counter() - start):,.0f} rows a second, on {size:,} rows")
