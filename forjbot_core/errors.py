"""Errors whose text is written for the user. Does not import Django."""


class InputError(Exception):
    """The caller sent something we cannot use."""


class SetupError(Exception):
    """The installation cannot work as it is configured."""
