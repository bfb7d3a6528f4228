"""Failures whose message is a sentence for the user: the cause, then what to do."""


class VoiceboothError(Exception):
    """Shown as it is, without a traceback."""


class Refused(VoiceboothError, ValueError):
    """The request or one of its files cannot be used."""


class NotFound(Refused):
    """No such job, voice or comparison, or it is someone else's."""


class ModelUnavailable(VoiceboothError):
    """A checkpoint is missing, damaged or too large for this machine."""
