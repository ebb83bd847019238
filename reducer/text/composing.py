"""Unicode's composed form, in which lengths are counted."""

import re
import unicodedata

_SHORT = 300
_LONG_RUN = re.compile(r"((?<=[^\w\s]{2})[^\w\s]{30})")  # marks are neither letters nor spaces


def composed(text: str) -> str:
    """NFC in linear time. Python sorts a run of marks by insertion, so a long one is taken a few at a time."""
    if len(text) < _SHORT:
        return unicodedata.normalize("NFC", text)
    return "".join([unicodedata.normalize("NFC", part) for part in _LONG_RUN.split(text)])
