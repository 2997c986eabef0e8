"""Errors whose text is written for the user. Does not import Django."""


class InputError(Exception):
    """The caller sent something we cannot use."""


class SetupError(Exception):
    """The installation cannot work as it is configured."""


def for_people(message: str) -> str:
    """Marks an English message that the console shows, and so translates. Raising one needs no mark."""
    return message
