"""A lock for libraries that two threads must not use at once."""

import threading

# Great Expectations keeps a global context, and two threads that import it and scikit-learn together can deadlock.
LIBRARY_LOCK = threading.Lock()
