"""Subtitles: a record is a cue. Its new text and end are put in the old ones' places, and all else stays as written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from lm.errors import InputError
from reducer.formats.block import Block, Parsed, Reject, line_end, to_json
from reducer.formats.decoding import LineReader
from reducer.formats.script import Located, Script, clock_like
from reducer.formats.sources import SUBSTATION
from reducer.formats.subrip import read_srt, read_webvtt
from reducer.formats.substation import read_substation
from reducer.subtitles.cues import ReducedCue
from reducer.subtitles.markup import as_written, shown_on_one_line

MAX_FILE_CHARS = 50_000_000

_OPENINGS = {
    "vtt": re.compile(r"\s*WEBVTT\b"),
    "srt": re.compile(r"\s*(?:\d+\s+)?-?(?:\d+:)?\d\d:\d\d[,.]\d+ *-->"),
    "ssa": re.compile(r"\s*\[Script Info\].*?ScriptType: *v4\.00(?!\+)", re.IGNORECASE | re.DOTALL),
    "ass": re.compile(r"\s*\[(?:Script Info|V4\+ Styles)\]", re.IGNORECASE),
}
_READERS = {"srt": read_srt, "vtt": read_webvtt, "ass": read_substation, "ssa": read_substation}
_MARK = "\ufeff"


class Slot(NamedTuple):
    """The spans of the file that a cue's result may replace."""

    end: tuple[int, int]
    text: tuple[int, int]
    line_break: str


@dataclass
class SubtitleBlock(Block):
    """A whole file, since a sentence may run over any two cues."""

    name: str
    format: str
    lines: list[str]
    marked: bool  # its copy in UTF-8 needs a byte-order mark, without which many players take it for another encoding
    saved_as: tuple[str, bool]  # its own encoding, and whether it has a mark

    def parse(self, reject: Reject) -> Parsed:
        """The texts are those that a viewer sees, on one line. A fault in the file is never skipped."""
        records = self._script.cues
        return Parsed([[shown_on_one_line(record.cue.text) for record in records]], records)

    @property
    def strays(self) -> list[str]:
        cause = "players do not show this text, since an empty line parts it from any times"
        return [f"{self.name} line {at + 1}: {cause}" for at in self._script.strays]

    def as_jsonl(self, parsed: Parsed, additions: Sequence[dict[str, Any]]) -> str:
        triples = zip(parsed.records, parsed.columns[0], additions, strict=True)
        return "".join(
            [
                to_json({"cue": label, "start": cue.start, "end": cue.end, "text": text, **addition}) + "\n"
                for (cue, label, *_), text, addition in triples
            ]
        )

    def as_subtitles(self, results: Sequence[ReducedCue], format: str, notes: list[str]) -> tuple[str, str]:
        """The file, and its encoding: UTF-8, unless nothing in it has changed."""
        text = self._spliced(results)
        if format != self.format:
            from reducer.formats.converting import convert, loss

            pairs = zip(self._script.cues, results, strict=True)
            records = [
                old._replace(cue=old.cue._replace(start=new.start, end=new.end, text=new.text)) for old, new in pairs
            ]
            text = convert(self.name, text, records, self.format, format)
            notes.append(f"{self.name}: {loss(self.format, format)}")
        encoding, marked = self.saved_as if text == "".join(self.lines) else ("utf-8", self.marked)
        return _MARK * marked + text, encoding

    def place(self, record: Located) -> str:
        return f"{self.name} line {record.times + 1}, cue {record.label}"

    @cached_property
    def _script(self) -> Script:
        # Files that were joined have many marks.
        return _READERS[self.format](self.name, [line.rstrip("\r\n").lstrip(_MARK) for line in self.lines])

    def slots(self) -> Iterator[Slot]:
        """Each cue's."""
        lines, is_substation = self.lines, self.format in SUBSTATION
        starts = list(accumulate(map(len, lines), initial=0))

        def place(line: int, at: int) -> int:
            return starts[line + 1] - len(lines[line].lstrip(_MARK)) + at

        for _, _, times, (start, end), first, last, _ in self._script.cues:
            line_break = "\\N" if is_substation else line_end(lines[times])
            yield Slot((place(times, start), place(times, end)), (place(*first), place(*last)), line_break)

    def time_like(self, seconds: float, written: str) -> str:
        return clock_like(seconds, written, 3 - (self.format in SUBSTATION))

    def _spliced(self, results: Sequence[ReducedCue]) -> str:
        source, pieces, at = "".join(self.lines), [], 0
        for record, (time, text, line_break), result in zip(self._script.cues, self.slots(), results, strict=True):
            if "extended" in result.actions:
                pieces += [source[at : time[0]], self.time_like(result.end, source[slice(*time)])]
                at = time[1]
            if result.text != record.cue.text:
                pieces += [source[at : text[0]], as_written(result.text).replace("\n", line_break)]
                at = text[1]
        return "".join(pieces) + source[at:]


def format_of(lines: Sequence[str]) -> str | None:
    """That of subtitles which open with these lines, whatever their name."""
    opening = "".join(lines[:30]).lstrip(_MARK)
    return next((format for format, pattern in _OPENINGS.items() if pattern.match(opening)), None)


def read_block(reader: LineReader, arrivals: Iterable[Sequence[str]]) -> SubtitleBlock:
    name, lines, size = reader.source.name, list[str](), 0
    for some in arrivals:
        lines += some
        if (size := size + sum(map(len, some))) > MAX_FILE_CHARS:
            raise InputError(f"{name}: subtitles may have at most {MAX_FILE_CHARS:,} characters; divide the file")
    return SubtitleBlock(size, name, reader.source.format, lines, reader.marked, reader.saved_as)
