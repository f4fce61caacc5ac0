"""The exception tree. What a remote site does wrong is a `Reason`, never one of these."""


class CensusError(Exception):
    """The work failed. The message is one line that names the cause. Exit status 1."""


class InputError(CensusError):
    """Wrong usage or input. Exit status 2."""
