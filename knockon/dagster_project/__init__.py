"""Dagster's definitions, jobs, automation and executors, and launching runs from Python."""

import atexit
import gc

from knockon.training.threads import limit_openmp_spinning

limit_openmp_spinning()  # every step that trains or scores starts from here, before it imports torch or XGBoost

# With the default threshold, a quarter of the time that the imports take goes to the garbage collector. Freezing it
# saves another second or two when the process ends.
gc.set_threshold(100_000)
atexit.register(gc.freeze)
