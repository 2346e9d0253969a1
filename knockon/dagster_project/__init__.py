"""Entry points: Dagster definitions, jobs, automation and the command line."""

import atexit
import gc

gc.set_threshold(100_000)  # by default, a quarter of the time that imports take goes to looking for garbage
atexit.register(gc.freeze)  # and a second or two at the end
