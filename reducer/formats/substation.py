"""Finding the events of ASS and SSA, and telling dialogue from signs, songs and notices."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from lm.errors import InputError
from reducer.formats.script import Located, Script, check_size
from reducer.subtitles.cues import Cue
from reducer.subtitles.markup import SOFT_BREAK, as_literal

_FIELDS = ["layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text"]
_TIME = re.compile(r"\s*((-?[0-9]{1,10}):([0-9]{1,10}):([0-9]{1,10})(?:[.:]([0-9]{1,3}))?)\s*")
_BLOCK = re.compile(r"(\{[^{}]*\})")
_LITERAL, _LITERAL_IN_BLOCK = re.compile(r"<|&(?=#?\w+;)"), re.compile(r"<|&(?=#)|\\(?=N)")

_TYPESET = re.compile(r"\\(?:org\s*\(|[kK][fot]?\d|(?:fr[xyz]?|fa[xy])-?[0.]*[1-9]|p[1-9])")
_PLACED = re.compile(r"\\(?:pos|move|i?clip)\s*\(")
_RESTYLED = re.compile(r"\\(?:fn|fs|[1-4]?c&|bord|shad|r)")
_SPOKEN = re.compile(r"[.!?…,~][\"”]?\s*$")
_FADE = re.compile(r"\\fade?\s*\(")
_EFFECT = re.compile(r"\s*(?:banner|scroll|karaoke|fx\b|template|code\b)", re.IGNORECASE)
# Names are matched word by word, as in "OPvie", "InsertSong" and "Sign_2". GT is short for "giải thích".
_WORD = re.compile(r"[A-Z][a-z]+(?![^\W\d_A-Z])|[A-Z]{2,}(?=[A-Z][a-z])|[A-Z]{2,}|[^\W\d_]+")
_ROLES = r"(?:sign|song|lyric|title|note|notice|credit)s?|typeset\w*|kara(?:oke)?|roman?ji|kanji|on ?screen|chú thích"
_ASIDE_ACTOR = re.compile(_ROLES)
_ASIDE_STYLE = re.compile(
    rf"\b(?:{_ROLES}|(?:op|ed)(?:vie?t?|vn|eng?|jpn?|ro\w*)?|ost|ts|gt|tn|opening|ending|insert|staff|logo"
    r"|eptitle|ghi chú|bài hát|nhạc|tiêu đề|bảng|biển báo|chu ?thich|bai ?hat|nhac)\b"
)
_MOST_ASIDES = 100  # more lines of one kind, if they are most of the file's, are its dialogue


def read_substation(name: str, lines: list[str]) -> Script:
    events = list(_events(name, lines))
    if not events and any(map(str.strip, lines)) and "[events]" not in (line.strip().lower() for line in lines):
        raise InputError(f"{name}: has no [Events] section, so it is not ASS or SSA, or is cut short")
    spoken = [(event.cue.is_placed, _words(event)) for event in events if event.cue.is_dialogue]
    bulk = max(_MOST_ASIDES, len({words for _, words in spoken}) / 2)
    if len({words for is_placed, words in spoken if is_placed}) > bulk:  # as some editors save every line
        events = [event._replace(cue=event.cue._replace(is_placed=False)) for event in events]
    aside = _aside_styles(events, bulk)
    cues = []
    for event in events:
        if event.cue.is_dialogue and event.style in aside:
            event = event._replace(cue=event.cue._replace(is_dialogue=False))
        if event.cue.is_dialogue:
            check_size(event.cue.text, f"{name} line {event.times + 1}")
        cues.append(event)
    return Script(cues, [])


def _events(name: str, lines: list[str]) -> Iterator[Located]:
    names, count = _FIELDS, 0
    for at, line in enumerate(lines):
        kind, colon, rest = line.partition(":")
        if kind.strip() == "Format" and "text" in (listed := rest.lower().replace(" ", "").strip().split(",")):
            if listed[-1] != "text" or not {"start", "end"} <= {*listed}:
                raise InputError(f"{name} line {at + 1}: this format needs a Start and an End, and its Text last")
            names = listed
        if kind.strip() != "Dialogue" or not colon:
            continue
        values, count = rest.split(",", len(names) - 1), count + 1
        if len(values) < len(names):
            raise InputError(f"{name} line {at + 1}: expected {len(names)} fields, found {len(values)}")
        fields = defaultdict(str, zip(names, values, strict=True))
        starts = accumulate((len(value) + 1 for value in values), initial=len(kind) + 1)
        columns = dict(zip(names, starts, strict=False))
        start, end = _TIME.fullmatch(fields["start"]), _TIME.fullmatch(fields["end"])
        if not (start and end):
            raise InputError(f"{name} line {at + 1}: cannot read these times")
        style, actor = fields["style"].strip().lstrip("*"), (fields["name"] or fields["actor"]).strip()
        text, track = fields["text"], f"{style},{fields['layer'].strip()}"
        is_aside = _is_typeset(text) or _EFFECT.match(fields["effect"]) or _ASIDE_ACTOR.fullmatch(actor.lower())
        is_placed = bool(_PLACED.search(text))
        cue = Cue(_seconds(start), _seconds(end), _as_markup(text), track, actor, not is_aside, is_placed)
        written = columns["end"] + end.start(1), columns["end"] + end.end(1)
        yield Located(cue, str(count), at, written, (at, columns["text"]), (at, len(line)), style)


def _is_typeset(text: str) -> bool:
    """Speech is placed too, to shake or to follow a face, but it keeps its style's looks and ends like a sentence."""
    tags = "".join(_BLOCK.findall(text))
    is_sign = _PLACED.search(tags) and (_RESTYLED.search(tags) or not _SPOKEN.search(_BLOCK.sub("", text)))
    return bool(is_sign or _TYPESET.search(tags))


def _seconds(time: re.Match[str]) -> float:
    """Players count the last field in hundredths, even where it has one digit."""
    _, hours, minutes, seconds, fraction = time.groups("0")
    whole = (int(hours) * 60 + int(minutes)) * 60 + int(seconds)
    return (whole * 1000 + int(fraction) * (1 if len(fraction) == 3 else 10)) / 1000


def _as_markup(text: str) -> str:
    return "".join(
        [
            as_literal(piece, _LITERAL_IN_BLOCK)
            if odd % 2
            else as_literal(piece, _LITERAL).replace("\\N", "\n").replace("\\n", SOFT_BREAK)
            for odd, piece in enumerate(_BLOCK.split(text))
        ]
    )


def _words(event: Located) -> str:
    return _BLOCK.sub("", event.cue.text)


def _aside_styles(events: list[Located], bulk: float) -> set[str]:
    """Those with a telling name, and those whose lines are nearly all placed or faded, unless no other has more."""
    plain: dict[str, set[str]] = defaultdict(set)
    fancy: dict[str, set[str]] = defaultdict(set)
    for event in events:
        is_plain = event.cue.is_dialogue and not (event.cue.is_placed or _FADE.search(event.cue.text))
        (plain if is_plain else fancy)[event.style].add(_words(event))
    styles = {event.style for event in events}
    named = {style for style in styles if _ASIDE_STYLE.search(" ".join(_WORD.findall(style)).lower())}
    named -= {style for style in named if len(plain[style]) > bulk}
    most = max((len(plain[style]) for style in styles - named), default=0)
    return named | {style for style in styles if len(plain[style]) < min(len(fancy[style]) / 2, most)}
