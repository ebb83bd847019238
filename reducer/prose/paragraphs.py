"""A text as paragraphs and headings, for one limit over all of it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from reducer.articles.roles import CREDIT
from reducer.prose.spans import Prose
from reducer.prose.styled import LINE_BREAK, STYLED, StyledText
from reducer.text.composing import composed
from reducer.text.wrapping import is_closed

HEADING, BODY, ITEM = range(3)
_TITLE_WORDS, _HEADING_WORDS = 25, 14
_UNDER_A_TITLE = 5  # lines before the story starts
_BULLETS = ("-", "+", "*", "•", ">")
_ASKS = re.compile(r"[^.?!]{1,90}[?!]")  # as a title may
_LINE_END = re.compile(r"\r\n?|\n|\Z")
_BLANK_LINES = re.compile(r"(?:[ \t>]*(?:\r\n?|\n))*")
_ENDS_BLANK = re.compile(r"(?:\n[ \t>]*\r?\n|\r\r)\Z")
_UNDERLINE = re.compile(r"[ \t]*(?:=+|-{2,})[ \t]*(?:\r\n?|\n|\Z)")
_ALERT = re.compile(r"> ?\[!\w+\][ \t]*\r?\n\Z")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_MEDIA = re.compile(r"!\[|<(?:img|video|audio|iframe|input|button|svg)\b", re.IGNORECASE)
_ELEMENT = re.compile(r"<(p|li|h[1-6]|div|blockquote|dd)\b[^<>]*>([^<>]*)\Z", re.IGNORECASE)
_HTML_HEADING = re.compile(r"<h[1-6]\b[^<>]*>(?:[^<>]|<(?!/?h[1-6]\b)[^<>]*>)*\Z", re.IGNORECASE)


class Paragraph(NamedTuple):
    prose: Prose
    depth: int  # HEADING, BODY, or ITEM and more as a list is nested
    block: tuple[int, int] | None  # what goes from the source if no word is left; None where something else is in it
    framing: str  # what stays only with it and a limit pays for: a marker, and the blank line after it
    is_guessed: bool = False  # a heading that no mark or style shows to be one


def _lines(source: str, runs: Sequence[Prose], *, marks_headings: bool) -> Iterator[Paragraph]:
    """Plain text has headings if most of its lines end a sentence: they are the short ones that do not."""
    closed = [is_closed(run.text) for run in runs]
    guesses = not marks_headings and 2 * sum(closed) >= len(runs)
    for number, (run, reached, ahead) in enumerate(_with_neighbours(source, runs)):
        start = max(source.rfind("\n", reached, run.start), source.rfind("\r", reached, run.start)) + 1
        line_end = _LINE_END.search(source, run.end, ahead)
        assert line_end
        before, end = source[start or reached : run.start].lstrip("\ufeff"), line_end.end()
        alone = (start or not number) and (line_end[0] or number == len(runs) - 1) and "|" not in before
        underline = _UNDERLINE.match(source, end)
        underline = underline if underline and underline.end() <= ahead else None
        is_heading = before.lstrip().startswith("#") or bool(underline)
        is_guessed = (
            guesses and not (is_heading or before.strip().startswith(_BULLETS)) and _heads(runs, closed, number)
        )
        is_heading = is_heading or is_guessed
        end = underline.end() if underline else end
        depth = HEADING if is_heading else ITEM + len(before) - len(before.lstrip()) if before.strip(" \t>") else BODY
        spaces = run.text[len(run.text.rstrip()) :]
        if not alone or before.startswith("[^") or _MEDIA.search(source, start, end):
            yield Paragraph(run, HEADING if is_heading and alone else BODY, None, run.marker + spaces, is_guessed)
        else:
            if (alert := _ALERT.search(source, reached, start)) and not source.startswith(">", end):
                before = source[alert.start() : run.start]
            framing = before + spaces + source[run.end : _blank_end(source, end)]
            yield Paragraph(run, depth, (run.start - len(before), end), _TAG.sub("", framing), is_guessed)


def _heads(runs: Sequence[Prose], closed: list[bool], number: int) -> bool:
    """A title may have other lines under it. Further down, such lines in a row are captions or links."""
    is_open = not closed[number] or (not number and _ASKS.fullmatch(runs[0].text))
    if not is_open or not any(closed[number + 1 : number + (2 if number else _UNDER_A_TITLE + 2)]):
        return False
    text, below = (composed(run.text) for run in runs[number : number + 2])
    if CREDIT.search(text) or CREDIT.match(below) or text[0].islower() or text.rstrip().endswith(","):
        return False
    if not number:
        return len(text.split()) <= _TITLE_WORDS
    is_byline = text.istitle() and len(text.split()) > 1 and text.replace(" ", "").isalpha()
    return len(text.split()) <= _HEADING_WORDS and (number == 1 or closed[number - 1]) and not is_byline


def _elements(source: str, runs: Sequence[Prose]) -> Iterator[Paragraph]:
    for run, reached, ahead in _with_neighbours(source, runs):
        depth = HEADING if _HTML_HEADING.search(source, max(reached, run.start - 500), run.start) else BODY
        opening, block = _ELEMENT.search(source, reached, run.start), None
        closing = opening and re.compile(rf"\s*</{opening[1]}\s*>", re.IGNORECASE).match(source, run.end, ahead)
        if opening and closing and not _MEDIA.search(source, run.start, run.end):
            start, end = opening.start(), closing.end()
            indent, line_end = source[reached:start].rpartition("\n"), _LINE_END.match(source, end)
            block = (start - len(indent[2]), line_end.end()) if line_end and not indent[2].strip() else (start, end)
            depth = ITEM if opening[1].lower() == "li" else depth
        yield Paragraph(run, depth, block, run.marker)


def _passages(source: str, runs: Sequence[Prose]) -> Iterator[Paragraph]:
    """Styles say what they can. No block takes its paragraph's end along, so that each keeps its line."""
    assert isinstance(source, StyledText)
    is_marked = sum(passage.is_heading for passage in source.passages) > 1  # one is only a title
    for each in _lines(source.replace(LINE_BREAK, "\n"), runs, marks_headings=is_marked):
        passage = source.passage_at(each.prose.start)
        depth = each.depth if passage.list_level is None else ITEM + passage.list_level
        block = each.block and passage.removable(*each.block)
        is_guessed = each.is_guessed and not passage.is_heading and passage.list_level is None
        if not passage.is_caption:
            yield each._replace(depth=HEADING if passage.is_heading else depth, block=block, is_guessed=is_guessed)


def _with_neighbours(source: str, runs: Sequence[Prose]) -> Iterable[tuple[Prose, int, int]]:
    """Each run, with the end of the one before and the start of the next."""
    return zip(runs, [0, *(run.end for run in runs)], [*(run.start for run in runs[1:]), len(source)], strict=False)


def _blank_end(source: str, at: int) -> int:
    blank = _BLANK_LINES.match(source, at)
    assert blank
    return blank.end()


FINDERS: dict[str, Callable[[str, Sequence[Prose]], Iterable[Paragraph]]] = {
    "markdown": lambda source, runs: _lines(source, runs, marks_headings=True),
    "html": _elements,
    STYLED: _passages,
}


def find_paragraphs(source: str, format: str, runs: Sequence[Prose]) -> list[Paragraph]:
    """The runs that share the limit. A document's cells and labels are left alone."""
    if format not in FINDERS:
        return list(_lines(source, runs, marks_headings=False))
    return [
        each
        for each in FINDERS[format](source, runs)
        if each.depth == HEADING
        or (format == STYLED and not each.prose.is_label)
        or (each.block and not (format == "html" and each.prose.is_label))
        or is_closed(each.prose.text)
    ]


def outside(source: str, paragraphs: Sequence[Paragraph]) -> str:
    """What is in no paragraph or its framing, and a character for the line break that parts it from the last."""
    pieces, reached = [], 0
    for each in paragraphs:
        start, end = each.block or (each.prose.start, each.prose.end)
        pieces.append(source[reached:start])
        reached = _blank_end(source, end) if each.block else end
    return "".join(pieces) + f"\n{source[reached:]}".rstrip()


def rewritten(source: str, changes: Iterable[tuple[int, int, str | None]]) -> str:
    """The source with some stretches replaced, in order. None removes a block, and leaves one gap where two were."""
    pieces, reached, went, gap_end = [], 0, False, int(source.startswith("\ufeff"))
    for start, end, text in changes:
        went = text is None
        after_gap = start == gap_end or _ENDS_BLANK.search(source, max(reached - 2, start - 100, 0), start)
        pieces += [source[reached:start], text or ""]
        reached = _blank_end(source, end) if went and after_gap else end
        gap_end = reached if went and after_gap else -1
    if went and not source[reached:].strip():  # the text ends as it did
        return "".join(pieces).rstrip() + source[len(source.rstrip()) :]
    return "".join(pieces) + source[reached:]
