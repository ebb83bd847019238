"""SRT and WebVTT: a record is a cue. A cue's new text is put in its old one's place, and all else stays as written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from lm.errors import InputError
from reducer.formats.block import Block, Parsed, Reject, line_end, to_json
from reducer.formats.decoding import LineReader
from reducer.subtitles.cues import MAX_CUE_CHARS, Cue
from reducer.subtitles.markup import shown_on_one_line

MAX_FILE_CHARS = 50_000_000

# Anything that was meant as a line of times, so that a mistyped one is reported and never taken for text.
_TIMES = re.compile(r"\d:\d.{0,20}- ?- ?>|^ *\d+:\d+:\d+ *- +>|^ *\d+: ?\d+: ?\d+[,.]\d|--> *\d+:\d")
_OPENING = re.compile(r"\s*(?:WEBVTT\b|(?:\d+\s+)?\d+:\d\d:\d\d[,.]\d+ *-->)")
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]*)?\s*")

# Each gives the hours, minutes, seconds and fraction of a start and an end. Editors of SRT part them in many ways.
_SRT_TIME = r"([0-9]{1,10})_([0-9]{1,10})_([0-9]{1,10})(?:_([0-9]{0,10}))?(?![0-9])".replace("_", "[,.:，．。：]")
_SRT_TIMES = re.compile(rf"\s*{_SRT_TIME} *-[ -] *> *{_SRT_TIME}")
_VTT_TIME = r"(?:([0-9]{1,10}):)?([0-5]?[0-9]):([0-5]?[0-9])\.([0-9]{1,3})"
_VTT_TIMES = re.compile(rf"\s*{_VTT_TIME}\s*-->\s*{_VTT_TIME}")


class Located(NamedTuple):
    cue: Cue
    label: str  # its number or identifier
    times: int  # the index of its line of times
    first: int  # and of the first line of its text


@dataclass
class SubtitleBlock(Block):
    """A whole file, since a sentence may run over any two cues."""

    name: str
    lines: list[str]
    marked: bool  # the file has a byte-order mark, without which many players take it for another encoding

    def parse(self, reject: Reject) -> Parsed:
        """The texts are those that a viewer sees, on one line. A fault in the file is never skipped."""
        records = list(self._locate())
        return Parsed([[shown_on_one_line(record.cue.text) for record in records]], records)

    def as_jsonl(self, parsed: Parsed, additions: Sequence[dict[str, Any]]) -> str:
        triples = zip(parsed.records, parsed.columns[0], additions, strict=True)
        return "".join(
            [
                to_json({"cue": label, "start": cue.start, "end": cue.end, "text": text, **addition}) + "\n"
                for (cue, label, _, _), text, addition in triples
            ]
        )

    def as_subtitles(self, parsed: Parsed, texts: Sequence[str], *, keep_mark: bool) -> str:
        lines = self.lines.copy()
        for (cue, _, times, first), text in zip(parsed.records, texts, strict=True):
            if text != cue.text:
                last = first + cue.text.count("\n")
                written = text.replace("\n", line_end(lines[times])) + line_end(lines[last])
                lines[first : last + 1] = [written] + [""] * (last - first)
        return "\ufeff" * (self.marked and keep_mark) + "".join(lines)

    def place(self, record: Located) -> str:
        return f"{self.name} line {record.times + 1}, cue {record.label}"

    def _locate(self) -> Iterator[Located]:
        lines = [line.rstrip("\r\n").lstrip("\ufeff") for line in self.lines]  # files that were joined have many marks
        places = [number for number, line in enumerate(lines) if ":" in line and _TIMES.search(line)]
        header = next(filter(str.strip, lines), "").lstrip()
        webvtt = header.startswith("WEBVTT")
        if header and not places and not webvtt:
            raise InputError(f"{self.name}: has no line of times, such as 00:01:02,500 --> 00:01:04,000")
        for number, (times, following) in enumerate(pairwise([*places, len(lines)]), 1):
            place, before = f"{self.name} line {times + 1}", lines[times - 1].strip() if times else ""
            match = (_VTT_TIMES if webvtt else _SRT_TIMES).match(lines[times])
            if not match or (number > 1 and before and not webvtt and not _NUMBER.fullmatch(before)):
                raise InputError(f"{place}: cannot read these times, or no blank line comes before")
            body = (_webvtt_body if webvtt else _srt_body)(lines[times + 1 : following], following == len(lines))
            shown = [index for index, line in enumerate(body) if line.strip()]
            first, end = (shown[0], shown[-1] + 1) if shown else (0, 0)
            if len((text := "\n".join(body[first:end])).strip()) > MAX_CUE_CHARS:
                raise InputError(f"{place}: a cue may have at most {MAX_CUE_CHARS:,} characters")
            cue = Cue(_seconds(match.groups("")[:4], webvtt), _seconds(match.groups("")[4:], webvtt), text)
            label = before if times < 2 or not lines[times - 2].strip() else ""
            yield Located(cue, label or str(number), times, times + 1 + first)


def _seconds(fields: Sequence[str], webvtt: bool) -> float:
    """SRT's last field counts milliseconds, where WebVTT's is a decimal fraction."""
    hours, minutes, seconds = (int(field or 0) for field in fields[:3])
    return (((hours * 60 + minutes) * 60 + seconds) * 1000 + int(fields[3].ljust(3 if webvtt else 1, "0"))) / 1000


def _srt_body(lines: list[str], is_last: bool) -> list[str]:
    """Players show all up to the next cue's number, even after a blank line; but there, a last number is no speech."""
    shown = [place for place, line in enumerate(lines) if line.strip()]
    if shown and not is_last and (shown[-1] > 0 or len(lines) == 1) and _NUMBER.fullmatch(lines[shown[-1]].lstrip()):
        shown.pop()
    if len(shown) > 1 and lines[shown[-1]].strip().isdigit() and shown[-2] < shown[-1] - 1:
        shown.pop()
    return lines[: shown[-1] + 1] if shown else []


def _webvtt_body(lines: list[str], is_last: bool) -> list[str]:
    """A blank line ends a cue. Where that is missing, a last number is the next cue's."""
    block = list(takewhile(lambda line: line and "-->" not in line, lines))
    first = next((place for place, line in enumerate(block) if line.strip()), 0)
    end = first + len(list(takewhile(str.strip, block[first:])))
    numbered = not is_last and first + 1 < end == len(lines) and block[-1].strip().isdigit()
    return block[: end - numbered]


def looks_like(lines: Sequence[str]) -> bool:
    """Whether text that opens with these lines is subtitles, whatever its name."""
    return bool(_OPENING.match("".join(lines[:10])))


def read_block(reader: LineReader, arrivals: Iterable[list[str]]) -> SubtitleBlock:
    name, lines, size = reader.source.name, [], 0
    for some in arrivals:
        lines += some
        if (size := size + sum(map(len, some))) > MAX_FILE_CHARS:
            raise InputError(f"{name}: subtitles may have at most {MAX_FILE_CHARS:,} characters; divide the file")
    return SubtitleBlock(size, name, lines, reader.marked)
