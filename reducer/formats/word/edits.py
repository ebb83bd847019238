"""From a paragraph's reduction to the stretches of it that are deleted or replaced."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple

_CHARACTER = re.compile(r"\S[\u0300-\u036f]*")
_SPACE = re.compile(r"\s*")

Stretch = tuple[int, int]


class Edit(NamedTuple):
    start: int
    end: int
    insertion: str


def find_edits(text: str, cuts: Sequence[Stretch], reduced: str) -> list[Edit]:
    """The cuts say which words went. `reduced` adds what became of the spaces around them, and the new capitals."""
    edits: list[Edit] = []
    at = reached = 0  # in the text, and in its reduction

    def replace(start: int, end: int, new: str) -> None:
        if edits and edits[-1].end == start:
            start, _, earlier = edits.pop()
            new = earlier + new
        elif start == end:  # an insertion takes its place and its format from what it replaces
            return replace(start - 1, end, text[start - 1] + new) if start else replace(0, 1, new + text[0])
        edits.append(Edit(start, end, new))

    for start, end, place in [*_staying(text, cuts, reduced), (len(text), len(text), len(reduced))]:
        if (gap := text[at:start]) != (left := reduced[reached:place]):
            for edit in _narrowed(gap, left):
                replace(at + edit.start, at + edit.end, edit.insertion)
        at, reached = end, place + end - start
        if text[start:end] != reduced[place:reached]:
            replace(start, end, reduced[place:reached])
    return edits


def _staying(text: str, cuts: Sequence[Stretch], reduced: str) -> Iterator[tuple[int, int, int]]:
    """Stretches outside the cuts, each with its place in the reduction. Marks around a cut may have gone with it."""
    edges, place = [0, *(edge for cut in cuts for edge in cut), len(text)], 0
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        while letter := _CHARACTER.search(text, start, end):
            place, start = _SPACE.match(reduced, place).end(), letter.end()  # type: ignore[union-attr]
            # Nearly always, all that follows the first letter is there as it was.
            if reduced.startswith((letter[0], letter[0].upper()), place):
                yield letter.start(), start, place
                place += len(letter[0])
                if reduced.startswith(rest := text[start:end].rstrip(), place):
                    yield start, start + len(rest), place
                    place += len(rest)
                    break


def _narrowed(gap: str, left: str) -> list[Edit]:
    """What is left of a gap between two words is white space: if it can be, the gap's own."""
    head = _shared(gap, left)
    tail = _shared(gap[head:][::-1], left[head:][::-1])
    end, new = len(gap) - tail, left[head : len(left) - tail]
    if new and (inside := gap.find(new, head, end)) >= 0:
        return [Edit(head, inside, ""), Edit(inside + len(new), end, "")]
    return [Edit(head, end, new)]


def _shared(one: str, other: str) -> int:
    """The length of the opening that they have in common."""
    return next(compress(count(), map(ne, one, other)), min(len(one), len(other)))
