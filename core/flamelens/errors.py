"""The one exception that users are meant to read."""


class FlamelensError(Exception):
    """Something the user can mend. The message names the cause and the remedy."""
