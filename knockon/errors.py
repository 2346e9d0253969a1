class UserError(Exception):
    """An error that the user can fix. Its message is one line that names the cause."""
