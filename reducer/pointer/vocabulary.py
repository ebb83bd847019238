"""The words that a pointer network's ids stand for."""

import re
from collections.abc import Sequence
from functools import cached_property

from lm.base.files import StrPath, reading
from lm.errors import InputError
from native.pointer.ids import UNKNOWN

SPECIAL_WORDS = ("[UNK]", "[PAD]", "[START]", "[STOP]")
_RESERVED = {*SPECIAL_WORDS, "<s>", "</s>"}
_MAX_LINE_BYTES = 1 << 20

# The networks were trained on split bytes, so a no-break space or U+2028 is part of a token.
TOKEN = re.compile(r"[^ \t\n\v\f\r]+")


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        """`words` is in the order of the ids, and starts with `SPECIAL_WORDS`."""
        self.words = words

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def extend(self, tokens: Sequence[str], *, copying: bool) -> tuple[list[int], list[str]]:
        """The tokens' ids, and the unknown words, which for `copying` are numbered on from the vocabulary's end."""
        known, size = self.ids.get, len(self)
        if not copying:
            return [known(token, UNKNOWN) for token in tokens], []
        unknown: dict[str, int] = {}
        return [known(token) or unknown.setdefault(token, size + len(unknown)) for token in tokens], list(unknown)

    def is_lower_case(self) -> bool:
        """Whether the text was lower-cased. A few placeholders such as `<NUM>` do not count against that."""
        return sum(word != word.lower() for word in self.words[len(SPECIAL_WORDS) :]) <= len(self) // 100


def read_vocabulary(path: StrPath, size: int) -> Vocabulary:
    """Up to `size` ids from `word count` lines, skipping exactly the lines that pointer_summarizer skips."""
    words = dict.fromkeys(SPECIAL_WORDS)
    with reading(path) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(_MAX_LINE_BYTES), b""), 1):
            if len(words) == size:
                break
            if len(line) == _MAX_LINE_BYTES:
                raise InputError(f"{path} line {number}: over a megabyte long; expected `word count` lines")
            fields = line.split()
            if len(fields) != 2:
                continue
            try:
                word = fields[0].decode()
            except UnicodeDecodeError as error:
                raise InputError(f"{path} line {number}: not UTF-8; save the vocabulary as UTF-8") from error
            if word in _RESERVED or word in words:
                cause = "is reserved" if word in _RESERVED else "is listed twice"
                raise InputError(f"{path} line {number}: the word {word[:80]!r} {cause}")
            words[word] = None
    if len(words) == len(SPECIAL_WORDS):
        raise InputError(f"{path}: has no `word count` line, so it is not a vocabulary")
    return Vocabulary(list(words))
