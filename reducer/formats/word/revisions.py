"""Writing edits into a document's runs, as tracked changes."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from copy import deepcopy
from datetime import datetime
from itertools import count, groupby
from operator import itemgetter

from reducer.formats.word.edits import Edit
from reducer.formats.word.markup import Element, attribute, child, make, name_of, qualified, text_element
from reducer.formats.word.paragraphs import CHARACTERS, Paragraph, Piece, next_block

AUTHOR = "reduce"

_ELEMENTS = {CHARACTERS[name]: name for name in ("tab", "br")}


class Reviser:
    def __init__(self, roots: Sequence[Element]) -> None:
        """`roots` are all the parts with annotations, whose ids share one series."""
        taken = {attribute(each, "id") for root in roots for each in _annotations(root)}
        self._ids = (name for number in count(1) if (name := str(number)) not in taken)
        self._date = f"{datetime.now():%Y-%m-%dT%H:%M:00}Z"  # Word writes and shows local time, despite the Z

    def annotation(self, like: Element, name: str, *children: Element) -> Element:
        return make(like, name, *children, id=next(self._ids), author=AUTHOR, date=self._date)

    def apply(self, paragraph: Paragraph, edits: Sequence[Edit]) -> list[list[Element]]:
        """Returns the w:del and w:ins elements of each edit."""
        changes: list[list[Element]] = [[] for _ in edits]
        ends = [edit.end for edit in edits]
        for run, some in groupby(paragraph.pieces, lambda piece: piece.element.getparent()):
            parts = {piece.element: list(_divided(piece, edits, ends)) for piece in some}
            if any(number is not None for own in parts.values() for number, _ in own):
                self._rebuild(run, parts, changes)
        for edit, own in zip(edits, changes, strict=True):
            if edit.insertion:
                own.append(self._insertion(own[-1][-1], edit.insertion))
                own[-2].addnext(own[-1])
        return changes

    def delete_mark(self, paragraph: Paragraph) -> None:
        """So that no empty paragraph is left, unless it holds a picture, ends a section or parts two tables."""
        element = paragraph.element
        parts_tables = next_block(element) == "tbl" == next_block(element, preceding=True)
        if paragraph.holds_more or parts_tables or child(child(element, "pPr"), "sectPr") is not None:
            return
        if (properties := child(element, "pPr")) is None:
            element.insert(0, properties := make(element, "pPr"))
        if (mark := child(properties, "rPr")) is None:  # only the record of a changed format comes after it
            properties.insert(
                len(properties) - (child(properties, "pPrChange") is not None), mark := make(element, "rPr")
            )
        if child(mark, "del") is None:
            mark.insert(child(mark, "ins") is not None, self.annotation(element, "del"))

    def _rebuild(
        self, run: Element, parts: dict[Element, list[tuple[int | None, Element]]], changes: list[list[Element]]
    ) -> None:
        """Put a run in its place for each stretch of it that stays, or that one edit deletes."""
        contents = [part for each in run if name_of(each) != "rPr" for part in parts.get(each, [(None, each)])]
        run[:] = run.findall("{*}rPr")
        for place, (number, own) in enumerate(groupby(contents, itemgetter(0))):
            new = deepcopy(run)
            new.tail = None
            for change in _annotations(new) if place else ():  # of its format, by somebody else
                change.set(qualified(run, "id"), next(self._ids))
            new.extend([element for _, element in own])
            if number is None:
                run.addprevious(new)
            elif changes[number] and run.getprevious() is changes[number][-1]:
                changes[number][-1].append(new)
            else:
                changes[number].append(self.annotation(run, "del", new))
                run.addprevious(changes[number][-1])
        run.getparent().remove(run)

    def _insertion(self, replaced: Element, text: str) -> Element:
        run = make(replaced, "r", *map(deepcopy, replaced.findall("{*}rPr")))
        for change in _annotations(run):
            change.getparent().remove(change)
        for part in filter(None, re.split(f"([{''.join(_ELEMENTS)}])", text)):
            run.append(make(run, _ELEMENTS[part]) if part in _ELEMENTS else text_element(run, part))
        return self.annotation(run, "ins", run)


def _divided(piece: Piece, edits: Sequence[Edit], ends: Sequence[int]) -> Iterator[tuple[int | None, Element]]:
    """The elements that stand for a piece, each with the number of the edit that deletes it."""
    at, number, element = piece.start, bisect_right(ends, piece.start), piece.element
    if name_of(element) != "t":  # it goes only whole
        deleted = number < len(edits) and edits[number].start <= at < piece.end <= ends[number]
        if deleted and name_of(element) == "instrText":
            element.tag = qualified(element, "delInstrText")
        yield number if deleted else None, element
        return
    text, part = element.text, element
    while at < piece.end:
        deleted = number < len(edits) and edits[number].start <= at
        stop = min(piece.end, ends[number] if deleted else edits[number].start if number < len(edits) else piece.end)
        if deleted or stop - at < piece.end - piece.start:
            part = text_element(element, text[at - piece.start : stop - piece.start], "delText" if deleted else "t")
        yield number if deleted else None, part
        at, number = stop, number + deleted


def _annotations(parent: Element) -> list[Element]:
    return parent.findall(f".//*[@{qualified(parent, 'id')}]")
