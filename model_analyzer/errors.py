"""The errors that this package raises."""


class ModelError(ValueError):
    """The input is not a readable model. The message names the cause and the fix."""


class UsageError(ValueError):
    """An argument or a setting is wrong. The message says what would be right."""


class MalformedOp(Exception):
    """A readable op breaks its own contract: an operand is missing, or has an impossible rank or value.

    Passes catch this for each op and report it, so that the rest of the report still appears.
    """
