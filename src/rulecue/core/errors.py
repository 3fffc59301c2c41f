"""The failure that a command reports in a line, without a traceback."""


class UserError(Exception):
    """The argument names the file, the cause and the fix."""
