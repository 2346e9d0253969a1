class UserError(Exception):
    """An error that the user can fix. Its message is one line that names the cause."""


class DamagedError(UserError):
    """A file in the home is not as knockon wrote it. The message names it, and says what to do."""


class RunError(UserError):
    """A Dagster run failed. The message is that of its cause."""
