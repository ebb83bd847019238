"""SRT and WebVTT: a record is a cue. A cue's new text is put in its old one's place, and all else stays as written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from typing import Any, NamedTuple

from lm.errors import InputError
from reducer.formats.block import Block, Parsed, Reject, line_end, to_json
from reducer.formats.decoding import LineReader
from reducer.subtitles.cues import MAX_CUE_CHARS, Cue
from reducer.subtitles.markup import shown_on_one_line

MAX_FILE_CHARS = 50_000_000

# Anything that was meant as a line of times, so that a mistyped one is reported and never taken for text.
_TIMES = re.compile(r"\d:\d.{0,20}- ?- ?>|^ *\d+: ?\d+: ?\d+[,.]\d|--> *\d+:\d")
_OPENING = re.compile(r"\s*(?:WEBVTT\b|(?:\d+\s+)?\d+:\d\d:\d\d[,.]\d+ *-->)")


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
        if header and not places and not header.startswith("WEBVTT"):
            raise InputError(f"{self.name}: has no line of times, such as 00:01:02,500 --> 00:01:04,000")
        read = _read_webvtt if header.startswith("WEBVTT") else _read_srt
        cues = read("\n".join(lines[places[0] :]) + "\n\n") if places else iter(())
        for number, (times, following) in enumerate(zip(places, [*places[1:], len(lines)], strict=False), 1):
            cue = next(cues, None)
            body = [] if cue is None else cue.text.rstrip("\n").split("\n")
            skipped = cue is None or (cue.text.strip() and body != lines[times + 1 : times + 1 + len(body)])
            if cue is None or skipped or times + len(body) >= following > times + 1:
                place = (times if skipped else following) + 1
                raise InputError(f"{self.name} line {place}: cannot read these times, or no blank line comes before")
            if len(cue.text.strip()) > MAX_CUE_CHARS:
                raise InputError(f"{self.name} line {times + 1}: a cue may have at most {MAX_CUE_CHARS:,} characters")
            rest = list(dropwhile(lambda line: not line.strip(), body))
            # In WebVTT a blank line ends a cue. Players of SRT show what follows it, but a last number is no speech.
            said = list(takewhile(str.strip, rest)) if read is _read_webvtt else rest
            touches_next = times + len(body) + 1 == following < len(lines) and len(said) == len(rest)
            if len(said) > 1 and said[-1].strip().isdigit() and (touches_next or not said[-2].strip()):
                said = said[:-1]
            text = "\n".join(reversed(list(dropwhile(lambda line: not line.strip(), reversed(said)))))
            named = times > 0 and (times < 2 or not lines[times - 2].strip()) and lines[times - 1].strip()
            yield Located(cue._replace(text=text), named or str(number), times, times + 1 + len(body) - len(rest))


def _read_srt(text: str) -> Iterator[Cue]:
    import srt

    try:
        for cue in srt.parse(text):
            yield Cue(cue.start.total_seconds(), cue.end.total_seconds(), cue.content)
    except (srt.SRTParseError, srt.TimestampParseError, OverflowError, ValueError):
        return  # the caller knows the line


def _read_webvtt(text: str) -> Iterator[Cue]:
    import webvtt

    for cue in webvtt.from_string(f"WEBVTT\n\n{text}").captions:
        yield Cue(cue.start_time.in_milliseconds() / 1000, cue.end_time.in_milliseconds() / 1000, cue.raw_text)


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
