"""What a reader says of its source, and the runs of prose that follow from it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from reducer.text.composing import composed
from reducer.text.markers import lead_end
from reducer.text.wrapping import is_closed

# A dot or hyphen inside a name is harmless. Any other sign could end a sentence, or be tidied away.
_SIGN = re.compile(r"[^\w\s.-]|(?<!\w)[.-]|[.-](?![a-z\d])")
_LABEL_WORDS = 4
UNSEEN = re.compile("[\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]")


class Kind(IntEnum):
    OTHER = 0  # not prose: it is copied, and ends a run
    FIXED = 1  # always stays: a placeholder
    ATOMIC = 2  # goes only whole, and only under a hard limit: code, a link, or a footnote mark with the word before
    CHARACTER = 3  # another way to write one: an entity
    OPENING = 4  # invisible, and stands before the next word that stays
    CLOSING = 5  # invisible, and stands after the last
    BREAK_TAG = 6  # read as a space, and stays in its order among the other marks
    BREAK = 7  # read as a space, and stays, in the place of another space if its own is cut
    SOFT_BREAK = 8  # the same, but goes with a line that is cut whole


class Span(NamedTuple):
    kind: Kind
    start: int  # in the source
    end: int
    shown: str = ""  # what the networks read and the limits count
    pair: int | None = None  # shared by an opening and a closing that go if nothing is left between them
    unread: str = ""  # what the limits count, though the networks do not read it: a footnote's number
    is_noted: bool = False  # a note refers to it, and stays even if it goes


class Prose(NamedTuple):
    """A run of prose. No sentence goes on from one to the next."""

    start: int  # in the source
    end: int
    text: str  # as it is shown
    spans: Sequence[tuple[int, Span]] = ()  # each with its place in `text`
    marker: str = ""  # what a reader sees before it, which a limit pays for
    is_label: bool = False  # only a hard limit shortens it


def show(source: str, start: int, end: int, spans: Iterable[Span]) -> Prose:
    """`spans` are in order, and do not overlap."""
    pieces, placed, at, size = [], [], start, 0
    for span in spans:
        size += span.start - at
        pieces += [source[at : span.start], span.shown]
        placed.append((size, span))
        at, size = span.end, size + len(span.shown)
    return Prose(start, end, "".join(pieces) + source[at:end], placed)


def find_prose(source: str, start: int, end: int, spans: Iterable[Span]) -> Iterator[Prose]:
    """The runs between the spans of kind OTHER, without their markers. A span that starts in another is ignored."""
    own: list[Span] = []
    reached = start
    for span in [*sorted(spans, key=lambda span: (span.start, -span.end)), Span(Kind.OTHER, end, end)]:
        if span.kind == Kind.OTHER and span.end >= reached:
            if start < span.start and (prose := _trimmed(source, show(source, start, max(span.start, reached), own))):
                yield prose
            own, start, reached = [], span.end, span.end
        elif span.start >= reached:
            own.append(span)
            reached = span.end


def width(text: str) -> int:
    """The characters that a reader sees."""
    return len(composed(text if text.isprintable() else UNSEEN.sub("", text)))


def as_label(prose: Prose) -> Prose:
    """A few words in a cell, a heading or a menu name something, and are no sentence."""
    short = len(prose.text.split(maxsplit=_LABEL_WORDS)) <= _LABEL_WORDS and not is_closed(prose.text)
    return prose._replace(is_label=True) if short else prose


def as_words(text: str) -> str:
    """A stand-in of the same length, without punctuation."""
    return _SIGN.sub("x", re.sub(r"\s+", " ", composed(text)))


def as_name(text: str) -> str:
    """The same, which the networks take for a name."""
    return " ".join([word[0].upper()[0] + word[1:] for word in as_words(text.replace("_", "x")).split()])


def _trimmed(source: str, prose: Prose) -> Prose | None:
    first, last = lead_end(prose.text), len(prose.text.rstrip())
    for place, span in prose.spans:
        if place < first < place + len(span.shown):
            first = place
        if place < last < place + len(span.shown):
            last = place + len(span.shown)
    if first >= last:
        return None
    if (first, last) == (0, len(prose.text)):
        return prose
    start, end, inside = prose.start + first, prose.start + last, []
    for place, span in prose.spans:
        grown = span.end - span.start - len(span.shown)
        if place < first:
            start, end = start + grown, end + grown
        elif place < last or (place == last and not span.shown):
            end += grown
            inside.append(span)
    return show(source, start, end, inside)._replace(marker=prose.text[:first])
