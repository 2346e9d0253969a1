"""For libraries that two threads may not use at once: GX has a global context, and imports can cross."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_LOCK = threading.Lock()


@contextmanager
def one_at_a_time() -> Iterator[None]:
    with _LOCK:
        yield
