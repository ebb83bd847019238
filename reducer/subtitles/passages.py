"""Finding where sentences run on from one line or cue to the next."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reducer.subtitles.cues import Cue
from reducer.subtitles.markup import Line, read_lines

_STOP = re.compile(r"[.!?][\"'”’»)\]]*$")
_INNER_STOP = re.compile(r"[.!?] ")
_FIRST_LETTER = re.compile(r"[^\W_]")
_NAMED = re.compile(r"<v[ .][^<>]*>|\w[^<>:]{0,40}:|(?i:speaker)[ _]?\w+")
# Seconds of silence that end a sentence, before a capital and before lower case.
_PAUSE, _LONG_PAUSE = 1.5, 6.0
_NEAR_CUES = 3
# Automatic captions have neither capitals nor stops, so they are taken a few cues at a time.
_MOST_CUES_WITHOUT_A_STOP, _MOST_CUES = 6, 50


class Placed(NamedTuple):
    line: Line
    start: int  # of its words in the passage's text
    new_turn: bool  # another speaker or sentence, which starts a line on the screen if there is room


class Passage(NamedTuple):
    """Cues that sentences tie together. In `text`, a line break ends a sentence, with or without a stop."""

    first: int
    cues: list[list[Placed]]
    text: str


def extent(lines: list[Placed]) -> tuple[int, int]:
    """Of a cue's words, in its passage's text."""
    return (lines[0].start, lines[-1].start + len(lines[-1].line.words)) if lines else (0, 0)


def find_passages(cues: Sequence[Cue], *, separate: bool) -> Iterator[Passage]:
    """Every cue, in order. With `separate`, no sentence runs over two."""
    lines = [read_lines(cue.text) for cue in cues]
    stops = [any(line.words.endswith(".") for line in own) for own in lines]
    passage: list[list[Placed]] = []
    text, unstopped = "", 0
    for number, own in enumerate(lines):
        # Many files have no full stops, and there a capital starts a sentence. Elsewhere it may start a name.
        punctuated = any(stops[max(number - _NEAR_CUES, 0) : number + _NEAR_CUES + 1])
        if passage:
            previous, pause = lines[number - 1], cues[number].start - cues[number - 1].end
            joined = previous and own and _runs_on(previous[-1], own[0], punctuated and pause <= _PAUSE)
            joined = joined and _same_voice(cues[number - 1], cues[number], previous, own)
            full = len(passage) == _MOST_CUES or unstopped >= _MOST_CUES_WITHOUT_A_STOP
            if separate or full or not joined or not -_PAUSE < pause < _LONG_PAUSE:
                yield Passage(number - len(passage), passage, text)
                passage, text, unstopped = [], "", 0
        passage.append([])
        for before, line in zip([None, *own], own, strict=False):
            new_turn = before is not None and _starts_turn(before, line, punctuated)
            text += "\n" if new_turn else " " * bool(text)
            passage[-1].append(Placed(line, len(text), new_turn))
            text += line.words
        unstopped = 1 if any(_INNER_STOP.search(line.words + " ") for line in own) else unstopped + 1
    if passage:
        yield Passage(len(cues) - len(passage), passage, text)


def _same_voice(before: Cue, cue: Cue, above: list[Line], lines: list[Line]) -> bool:
    names = [_NAMED.findall("".join([line.lead for line in some]))[-1:] for some in (above, lines[:1])]
    return (before.track, before.speaker) == (cue.track, cue.speaker) and (names[0] == names[1] or not all(names))


def _starts_turn(before: Line, line: Line, punctuated: bool) -> bool:
    return line.names_speaker or not _runs_on(before, line, punctuated or line.words.isupper())


def _runs_on(before: Line, line: Line, punctuated: bool) -> bool:
    letter = _FIRST_LETTER.search(line.words)
    if not (before.words and letter) or _STOP.search(before.words):
        return False
    if letter[0].islower():
        return True
    trails_off = "…" in before.trail or ".." in before.trail
    if line.names_speaker or before.words.isupper() != line.words.isupper() or "♪" in before.trail + line.lead:
        return False
    if trails_off:
        return "…" in line.lead or ".." in line.lead
    return punctuated or before.words.endswith(",")
