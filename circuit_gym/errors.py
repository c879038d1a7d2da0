"""The error that users are meant to read."""


class InputError(ValueError):
    """Something the user gave or must install is wrong. Commands print it with no traceback."""
