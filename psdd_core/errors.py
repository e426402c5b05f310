"""The errors that users can cause. Their messages are plain text and name the cause."""


class PsddError(ValueError):
    """Input that cannot be used."""


class TooLargeError(PsddError):
    """Input that is valid, but past a stated limit."""
