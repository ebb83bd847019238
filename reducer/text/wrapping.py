"""Hard-wrapped paragraphs: the one case in which several lines are read as one."""

import io
import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

MAX_WIDTH = 100
# A longer run without a blank line is a list of lines. The limit also bounds what a stream holds back.
MAX_LINES = 200
# For CRLF: white space that keeps every offset where it was, and that becomes one space in a reduction.
PADDED_SPACE = " \x1f"

_STOP = re.compile(r"[.!?…][\"'”’»)\]\s]*$")
_FULL_STOP = re.compile(r"(?<!\.\.)(?<!v\.v)[.!?]\s*$")  # a sentence may go on after "..." and "v.v."
_FIRST_WORD = re.compile(r"\w+")
_LIST_ITEM = re.compile(r"\s*(?:[-+*•–]\s|\w[.)]\s)")


def split_lines(text: str) -> list[str]:
    """The lines with their ends. Unlike `str.splitlines`, only LF, CRLF and CR end one."""
    return io.StringIO(text, newline="").readlines()


def unwrap(text: str) -> str:
    """The text at the same length, with spaces for the line breaks inside hard-wrapped paragraphs."""
    if "\n" not in text and "\r" not in text:
        return text
    paragraphs = Paragraphs()
    return "".join(map(_blank_breaks, paragraphs.feed(split_lines(text)) + paragraphs.flush()))


def join(paragraph: str) -> str:
    """One of `Paragraphs`' items without its line end, and with one space for each break and the indent around it."""
    body = paragraph.rstrip("\r\n")
    if "\n" not in body and "\r" not in body:
        return body
    first, *rest = split_lines(body)
    return " ".join([first.rstrip(), *map(str.strip, rest)])


class Paragraphs:
    """Takes a stream of lines and gives them back, those of each hard-wrapped paragraph as a single item."""

    def __init__(self) -> None:
        self._held: list[str] = []
        self._ruled_out = False

    def feed(self, lines: Iterable[str]) -> list[str]:
        """The items that are now certain. Lines that may yet prove to be wrapped are held back."""
        items: list[str] = []
        for line in lines:
            if line.isspace():
                items += self.flush()
            elif not self._ruled_out:
                if self._may_hold(line):
                    self._held.append(line)
                    continue
                items += self._held
                self._held, self._ruled_out = [], True
            items.append(line)
        return items

    def flush(self) -> list[str]:
        """End the paragraph and release what was held."""
        held, self._held, self._ruled_out = self._held, [], False
        wrapped = len(held) > 1 and _STOP.search(held[-1]) and any(_goes_on(*pair) for pair in pairwise(held))
        return ["".join(held)] if wrapped else held

    def _may_hold(self, line: str) -> bool:
        if len(self._held) == MAX_LINES or len(unicodedata.normalize("NFC", line.rstrip())) > MAX_WIDTH:
            return False
        return bool(self._held) or _first_word(line)[:1].isupper()


def _goes_on(line: str, following: str) -> bool:
    return _first_word(following).islower() and not _FULL_STOP.search(line) and not _LIST_ITEM.match(following)


def _first_word(line: str) -> str:
    word = _FIRST_WORD.search(line)
    return word.group() if word else ""


def _blank_breaks(paragraph: str) -> str:
    body = paragraph.rstrip("\r\n")
    return body.replace("\r\n", PADDED_SPACE).replace("\r", " ").replace("\n", " ") + paragraph[len(body) :]
