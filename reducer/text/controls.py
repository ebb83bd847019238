"""Making control characters harmless to whatever shows the text."""

import re

# All but tab and line feed; those that turn the direction of writing; and what no XML file can hold.
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def visible(text: str) -> str:
    """The text with each control character spelt out, as in \\x1b."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
