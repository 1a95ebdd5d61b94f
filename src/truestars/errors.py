"""The errors that a user can cause. Each message says what is wrong and how to put it right."""


class TruestarsError(ValueError):
    """The base of every error that truestars raises on purpose."""


class InputError(TruestarsError):
    """The ratings, or an option that describes them, cannot be used."""


class FitError(TruestarsError):
    """A method cannot run on these ratings, or did not converge."""


class ModelError(TruestarsError):
    """A model file is missing, damaged or too new, or the model does not suit the job."""


class OutputError(TruestarsError):
    """A result cannot be written where it was asked for."""
