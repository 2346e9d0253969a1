"""Dagster's definitions, jobs, automation and executors, and launching runs from Python."""

import atexit
import gc

# With the default threshold, a quarter of the time that the imports take goes to the garbage collector. Freezing it
# saves another second or two when the process ends.
gc.set_threshold(100_000)
atexit.register(gc.freeze)
