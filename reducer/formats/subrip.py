"""Finding the cues of SRT, and of WebVTT, which grew out of it."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from lm.errors import InputError
from reducer.formats.script import Located, Script, check_size
from reducer.subtitles.cues import Cue
from reducer.subtitles.markup import as_literal

# Anything that was meant as a line of times, so that a mistyped one is reported and never taken for text.
_TIMES = re.compile(
    r"\d:\d.{0,20}- ?- ?>|^ *\d+:\d+:\d+ *- +>|^ *\d+: ?\d+: ?\d+[,.]\d+\W{1,9}\d+: ?\d+: ?\d|--> *\d+:\d"
)
_LONE_TIME = re.compile(r" *\d+: ?\d+: ?\d+[,.]\d")
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]*)?\s*")

# Editors of SRT part the fields of a time in many ways.
_SRT_TIME = r"(-?[0-9]{1,10}_[0-9]{1,10}_[0-9]{1,10}(?:_[0-9]{0,10})?)(?![0-9])".replace("_", "[,.:，．。：]")
_SRT_TIMES = re.compile(rf"\s*{_SRT_TIME} *-[ -] *> *{_SRT_TIME}")
_NO_HOURS = re.compile(r"-?\d+(?:[:：]\d+[^\d:：]\d+|\D\d+\D\d{3})")
_VTT_TIME = r"((?:[0-9]{1,10}:)?[0-5]?[0-9]:[0-5]?[0-9]\.[0-9]{1,3})(?![0-9])"
_VTT_TIMES = re.compile(rf"\s*{_VTT_TIME}\s*-->\s*{_VTT_TIME}")
_VTT_ASIDE = re.compile(r"\s*(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)|Region:|X-TIMESTAMP-MAP")
_VTT_LITERAL = re.compile(r"[{}]|\\(?=[Nh])")


def read_srt(name: str, lines: list[str]) -> Script:
    def is_times(at: int) -> bool:
        numbered = at > 0 and lines[at - 1].strip().isdigit() and (at == 1 or not lines[at - 2].strip())
        return bool(_TIMES.search(lines[at]) or (numbered and _LONE_TIME.match(lines[at])))

    places = [at for at, line in enumerate(lines) if ":" in line and is_times(at)]
    if not places and any(map(str.strip, lines)):
        raise InputError(f"{name}: has no line of times, such as 00:01:02,500 --> 00:01:04,000")
    return Script(list(_locate(name, lines, places, webvtt=False)), [])


def read_webvtt(name: str, lines: list[str]) -> Script:
    places, openings, aside = [], [], False
    for at, line in enumerate(lines):
        if line.strip() and not (at and lines[at - 1]):
            aside = bool(_VTT_ASIDE.match(line))
            openings += [at] * (not aside)
        if _VTT_TIMES.match(line) or (not aside and _TIMES.search(line)):
            places.append(at)
            aside = False
    timed = set(places)
    strays = [at for at in openings if at not in timed and at + 1 not in timed]
    return Script(list(_locate(name, lines, places, webvtt=True)), strays)


def _locate(name: str, lines: list[str], places: list[int], *, webvtt: bool) -> Iterator[Located]:
    for number, (times, following) in enumerate(pairwise([*places, len(lines)]), 1):
        place, before = f"{name} line {times + 1}", lines[times - 1].strip() if times else ""
        match = (_VTT_TIMES if webvtt else _SRT_TIMES).match(lines[times])
        if not match or (number > 1 and before and not webvtt and not _NUMBER.fullmatch(before)):
            raise InputError(f"{place}: cannot read these times, or no blank line comes before")
        body = (_webvtt_body if webvtt else _srt_body)(lines[times + 1 : following], following == len(lines))
        shown = [index for index, line in enumerate(body, times + 1) if line.strip()]
        first, last = (shown[0], shown[-1]) if shown else (times, times)
        check_size(text := "\n".join(lines[first : last + 1]) if shown else "", place)
        start, end = (_seconds(time, webvtt) for time in match.groups())
        cue = Cue(start, end, as_literal(text, _VTT_LITERAL) if webvtt else text)
        label = before if times < 2 or not lines[times - 2].strip() else ""
        yield Located(cue, label or str(number), times, match.span(2), (first, 0), (last, len(lines[last])))


def _seconds(time: str, webvtt: bool) -> float:
    """As ffmpeg reads SRT, its last field counts milliseconds, and a minus sign belongs to the hours alone."""
    fields = re.split(r"[^\d-]", time)
    hours, minutes, seconds, fraction = [*(["0"] if _NO_HOURS.fullmatch(time) else []), *fields, ""][:4]
    whole = (int(hours) * 60 + int(minutes)) * 60 + int(seconds)
    return (whole * 1000 + int(fraction.ljust(3 if webvtt else 1, "0"))) / 1000


def _srt_body(lines: list[str], is_last: bool) -> list[str]:
    """Players show all up to the next cue's number, even after a blank line; but there, a last number is no speech."""
    shown = [place for place, line in enumerate(lines) if line.strip()]
    if shown and not is_last and (shown[-1] > 0 or len(lines) == 1) and _NUMBER.fullmatch(lines[shown[-1]].lstrip()):
        shown.pop()
    if len(shown) > 1 and lines[shown[-1]].strip().isdigit() and shown[-2] < shown[-1] - 1:
        shown.pop()
    return lines[: shown[-1] + 1] if shown else []


def _webvtt_body(lines: list[str], is_last: bool) -> list[str]:
    """Only an empty line ends a cue. Where that is missing, a note or the next cue's identifier is still no speech."""
    block = list(takewhile(lambda line: line and "-->" not in line, lines))
    spaced = [at for at in range(1, len(block)) if block[at - 1].isspace()]
    if note := next((at for at in spaced if _VTT_ASIDE.match(block[at])), 0):
        return block[:note]
    runs_into_next = not is_last and len(block) == len(lines) and any(map(str.strip, block[:-1]))
    return block[:-1] if runs_into_next and (block[-1].strip().isdigit() or len(block) - 1 in spaced) else block
