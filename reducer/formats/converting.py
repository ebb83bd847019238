"""Writing cues in another format of subtitles than the one that they came in."""

import html
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import groupby

import pysubs2
from pysubs2.formats.substation import parse_tags

from lm.errors import InputError
from reducer.formats.script import Located, clock
from reducer.formats.sources import SUBSTATION
from reducer.subtitles.cues import TOUCHING
from reducer.subtitles.markup import as_written, shown, split_at_tags

_NAMES = {"srt": "SRT", "vtt": "WebVTT", "ass": "ASS", "ssa": "SSA"}
_EMPHASES = {"i": "italic", "b": "bold", "u": "underline"}
_EMPHASIS = re.compile(r"<(/?)([ibu])(?:\.[^<>]*)?>|\{\\([ibu])([01])\}", re.IGNORECASE)
_TOP = re.compile(r"\{[^{}]*\\an[789]")
_LAST_SECOND = 36_000  # that SubStation can write
_LOST = {
    "srt": "colours, fonts, positions and remarks in braces",
    "vtt": "notes, styles, positions, voices, identifiers and the times of words",
    "ass": "styles, positions, effects, karaoke, comments, drawings, and the copies of a line in layers or frames",
}

Run = tuple[str, str]  # some text, and the letters of its emphases


def loss(source: str, target: str) -> str:
    if source in SUBSTATION and target in SUBSTATION:
        lost = "remarks in the header" + (", layers and ASS's own style settings" if target == "ssa" else "")
    else:
        lost = _LOST["ass" if source in SUBSTATION else source] + ("; times are rounded" * (target in SUBSTATION))
    return f"converting {_NAMES[source]} to {_NAMES[target]} loses any {lost}"


def convert(name: str, text: str, records: Sequence[Located], source: str, target: str) -> str:
    """`records` are the cues of `text`."""
    if target in SUBSTATION and any(record.cue.end >= _LAST_SECOND for record in records):
        raise InputError(f"{name}: runs past ten hours, which {_NAMES[target]} cannot hold; write SRT or WebVTT")
    if source in SUBSTATION and target in SUBSTATION:
        return _load(name, text, source).to_string(target)
    styles = {}
    if source in SUBSTATION:
        styles = _load(name, "\n".join(re.findall(r"(?:^|(?<=\r))Style:[^\r\n]*", text, re.MULTILINE)), source).styles
    cues: list[tuple[float, float, str, bool]] = []
    latest: dict[str, int] = {}
    for record in sorted(records, key=lambda record: record.cue.start):
        cue, style = record.cue, styles.get(record.style, pysubs2.SSAStyle.DEFAULT_STYLE)
        runs = _substation_runs(cue.text, style, styles) if source in SUBSTATION else _runs(cue.text)
        at_top = bool(_TOP.search(cue.text)) or style.alignment >= pysubs2.Alignment.TOP_LEFT
        if not shown(written := _write(runs, target)).strip():
            continue
        # What moves with the picture is written once for each frame, and would flicker.
        if cue.is_placed and written in latest and cue.start <= (same := cues[latest[written]])[1] + TOUCHING:
            cues[latest[written]] = (same[0], max(same[1], cue.end), *same[2:])
        else:
            latest[written] = len(cues)
            cues.append((max(cue.start, 0), max(cue.end, 0), written, at_top))
    if target in SUBSTATION:
        script = pysubs2.SSAFile()
        for start, end, written, at_top in cues:
            top = ("{\\an8}" if target == "ass" else "{\\a6}") * at_top
            script.append(pysubs2.SSAEvent(round(start * 1000), round(end * 1000), top + written))
        return script.to_string(target)
    blocks = ["WEBVTT\n\n"] if target == "vtt" else []
    for number, (start, end, written, at_top) in enumerate(dict.fromkeys(cues) if styles else cues, 1):
        if target == "vtt":
            blocks.append(f"{clock(start, point='.')} --> {clock(end, point='.')}{' line:0' * at_top}\n{written}\n\n")
        else:
            blocks.append(f"{number}\n{clock(start)} --> {clock(end)}\n" + "{\\an8}" * at_top + f"{written}\n\n")
    return "".join(blocks)


def _load(name: str, text: str, format: str) -> pysubs2.SSAFile:
    try:
        with warnings.catch_warnings(action="ignore"):  # about fields that take their defaults, as in a player
            return pysubs2.SSAFile.from_string(re.sub(r"\r\n?", "\n", text), format)
    except (ValueError, IndexError) as error:
        raise InputError(f"{name}: cannot be converted, since a style or an event is damaged ({error})") from error


def _runs(text: str) -> Iterator[Run]:
    active: set[str] = set()
    for words, tag in split_at_tags(text):
        yield shown(words), "".join(sorted(active))
        if match := _EMPHASIS.fullmatch(tag):
            (active.discard if match[1] or match[4] == "0" else active.add)((match[2] or match[3]).lower())


def _substation_runs(text: str, style: pysubs2.SSAStyle, styles: dict[str, pysubs2.SSAStyle]) -> Iterator[Run]:
    for words, tag in split_at_tags(text):
        if not style.drawing:
            yield shown(words), "".join([letter for letter, name in _EMPHASES.items() if getattr(style, name)])
        style = parse_tags(as_written(tag), style, styles)[-1][1]


def _write(runs: Iterator[Run], target: str) -> str:
    pieces = []
    for letters, alike in groupby((run for run in runs if run[0]), lambda run: run[1]):
        words = "".join([words for words, _ in alike])
        if target == "vtt":
            words = html.escape(words, quote=False)
        elif target in SUBSTATION:  # where braces would hide what they hold, and a backslash may open a break
            words = re.sub(r"\\(?=[nNh])", "\\\\\u2060", words)
            words = words.replace("{", "(").replace("}", ")").replace("\xa0", "\\h")
        for letter in letters:
            opening, closing = ("{\\%s1}", "{\\%s0}") if target in SUBSTATION else ("<%s>", "</%s>")
            words = opening % letter + words + closing % letter
        pieces.append(words)
    lines = filter(None, map(str.strip, "".join(pieces).split("\n")))
    return ("\\N" if target in SUBSTATION else "\n").join(lines)
