"""The errors that Tersely raises on purpose. Each message gives what was found and what to do."""


class TerselyError(Exception):
    """The work failed. A command exits with status 1."""


class UsageError(TerselyError, ValueError):
    """A wrong option, path or field name. A command exits with status 2."""


class InputError(TerselyError, ValueError):
    """A text, record or file that can't be used."""


class ModelError(TerselyError):
    """A model that is missing, damaged or too new for this release."""
