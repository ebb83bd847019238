"""From a file's cues to the subtitles that a viewer reads: its dialogue, in Vietnamese, with each line once."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from native.text.sentences import WHOLE_LINES
from reducer.subtitles.cues import TOUCHING, Cue
from reducer.subtitles.markup import read_lines, shown, split_at_lines, split_at_tags
from reducer.text.analysis import analyse
from reducer.text.composing import composed
from reducer.text.runs import sum_runs

_ACCENT = re.compile(r"[à-ãè-êìíò-õùúýăđĩũơưạ-ỹ]", re.IGNORECASE)
_OWN_LETTER = re.compile(r"[ăđĩũơưạ-ỹ]", re.IGNORECASE)
_OTHER_SCRIPT = re.compile(r"[\u0400-\u06ff\u0900-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_LOWER_WORD = re.compile(r"\b[a-z]{2,}\b")
_LETTER = re.compile(r"[^\W\d_]")
_BETWEEN_WORDS = 1.0  # seconds of silence, during which word highlighting may show nothing


class Copy(NamedTuple):
    """A cue that shows a subtitle, perhaps with lines in another language."""

    number: int
    above: str
    text: str
    below: str
    alternates: bool = False  # such lines stand between its own too, so its text cannot be wrapped again


class Subtitle(NamedTuple):
    cue: Cue  # from its first copy's start to its last one's end
    copies: list[Copy]


def find_subtitles(cues: Sequence[Cue]) -> list[Subtitle]:
    """Track by track, in order of time. A line that is repeated over touching cues, or in several layers, is one."""
    spoken = sorted((number for number, cue in enumerate(cues) if cue.is_dialogue), key=lambda at: cues[at].start)
    subtitles: list[Subtitle] = []
    latest: dict[str, int] = {}
    for copy in _in_vietnamese(cues, spoken):
        cue, seen = cues[copy.number]._replace(text=copy.text), shown(copy.text)
        if seen in latest and _repeats((same := subtitles[latest[seen]]).cue, cue):
            same.copies.append(copy)
            whole = same.cue._replace(end=max(same.cue.end, cue.end), is_placed=same.cue.is_placed or cue.is_placed)
            subtitles[latest[seen]] = same._replace(cue=whole)
        else:
            latest[seen] = len(subtitles)
            subtitles.append(Subtitle(cue, [copy]))
    return sorted(subtitles, key=lambda subtitle: subtitle.cue.track)


def find_held(cues: Sequence[Cue]) -> list[bool]:
    """Songs, and notices in capitals, unless that is how the whole file is written."""
    texts = [shown(cue.text).strip() for cue in cues]
    capitals = [text.isupper() for text in texts]
    stand_out = 2 * sum(capitals) <= len(cues)
    return [
        bool({*text} & {*"♪♫"}) or (stand_out and upper and len(text.split()) > 2 and not {*text} & {*"!?"})
        for text, upper in zip(texts, capitals, strict=True)
    ]


def _repeats(first: Cue, cue: Cue) -> bool:
    gap = _BETWEEN_WORDS if _highlights(first.text, cue.text) else TOUCHING
    if cue.start > first.end + gap or cue.end <= cue.start or cue.speaker != first.speaker:
        return False
    return [line.words for line in read_lines(first.text)] == [line.words for line in read_lines(cue.text)]


def _highlights(first: str, second: str) -> bool:
    """Whether each has tags between its words, and in other places."""
    parts = [[words for words, _ in split_at_tags(text) if _LETTER.search(words)] for text in (first, second)]
    return parts[0] != parts[1] and min(map(len, parts)) > 1


def _in_vietnamese(cues: Sequence[Cue], numbers: list[int]) -> list[Copy]:
    """Leaves out the cues that only translate another, which starts with them."""
    seen = {at: composed(shown(cues[at].text)).split("\n") for at in numbers}
    accented = {at for at in numbers if any(map(_ACCENT.search, seen[at]))}
    starts = {cues[at].start for at in accented}
    mixed = [at for at in numbers if (len(seen[at]) > 1 if at in accented else cues[at].start in starts)]
    foreign = _foreign({line for at in mixed for line in seen[at]})
    # A name or an "OK" looks the same in any language, so it is foreign only where most cues have two.
    bilingual = 2 * sum(not foreign.isdisjoint(seen[at]) for at in mixed) >= len(accented) > 0

    copies = {at: Copy(at, "", cues[at].text, "") for at in numbers}
    for at in mixed:
        others = [line in foreign or (bilingual and not _ACCENT.search(line)) for line in seen[at]]
        own = [place for place, other in enumerate(others) if not other]
        if own and any(other and _LETTER.search(line) for other, line in zip(others, seen[at], strict=True)):
            pieces, first, end = split_at_lines(cues[at].text), 2 * own[0], 2 * own[-1] + 1
            alternates = any(others[place] and _LETTER.search(seen[at][place]) for place in range(own[0], own[-1]))
            text = "\n".join([pieces[2 * place] for place in own]) if alternates else "".join(pieces[first:end])
            copies[at] = Copy(at, "".join(pieces[:first]), text, "".join(pieces[end:]), alternates)
        elif not own and at not in accented:
            del copies[at]
    return list(copies.values())


def _foreign(lines: set[str]) -> set[str]:
    """Those that are surely in another language."""
    lines = {line for line in lines if not _OWN_LETTER.search(line)}
    foreign = {line for line in lines if _OTHER_SCRIPT.search(line) and not _ACCENT.search(line)}
    if wordy := [line for line in lines if len(_LOWER_WORD.findall(line)) > 1]:
        batch = analyse(wordy, WHOLE_LINES)
        counts = sum_runs(batch.is_foreign, batch.text_sentences)
        foreign |= {line for line, count in zip(wordy, counts, strict=True) if count}
    return foreign
