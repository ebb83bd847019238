"""The one error that every layer raises for something a user can put right."""


class InputError(ValueError):
    """Bad input, in one line: the file, the place, the cause and, where there is one, the next step."""
