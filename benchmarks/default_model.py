"""How fast the default model scores stored features: python -m benchmarks.default_model HOME MONTH"""

import sys
import time

import numpy as np

from knockon.assets.modelling import default
from knockon.assets.modelling.versions import latest_version
from knockon.assets.schema import FEATURES
from knockon.assets.storage.engine import connect
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Slice

home = Home.at(sys.argv[1])
model = default.load(latest_version(home, default.NAME))
with connect(home) as db:
    rows = db.sql(f"{Slice.trailing(home, FEATURES, sys.argv[2]).select} limit 500000").to_arrow_table()
for name, work, size in (
    ("every number", lambda: model.predict(rows, np.zeros(len(rows))), len(rows)),
    ("reasons", lambda: model.reasons(rows[:50_000]), min(len(rows), 50_000)),
):
    start = time.perf_counter()
    work()
    print(f"{name}: {size / (time.perf_counter() - start):,.0f} rows a second, on {size:,} rows")
