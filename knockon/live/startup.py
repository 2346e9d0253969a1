"""Settings for a process that only forecasts."""

import atexit
import gc
import sys


def prepare_for_brief_run() -> None:
    """A fifth of a forecast's time would go to searching for cycles, and to XGBoost's optional scikit-learn."""
    sys.modules.setdefault("sklearn", None)  # type: ignore[arg-type]
    gc.disable()
    atexit.register(gc.freeze)
