"""Great Expectations suites that a month must pass before it is stored."""
