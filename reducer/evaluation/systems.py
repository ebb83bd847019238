"""Reading the outputs of several systems side by side with their sources and references."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from lm.base.files import StrPath
from lm.errors import InputError
from reducer.formats.reading import read_alternatives, read_texts

_SUFFIXES = re.compile(r"(?<=[^./\\])(?:\.[A-Za-z]\w*){1,2}$")


class Row(NamedTuple):
    outputs: Sequence[str]  # one for each system
    references: Sequence[str]
    source: str = ""


@dataclass(frozen=True)
class Files:
    """Each is plain text with a line for each sentence, or records with the field that is named here."""

    outputs: Sequence[StrPath]
    references: Sequence[StrPath] = ()
    source: StrPath | None = None
    field: str = "reduced"
    reference_field: str = "reference"
    source_field: str = "text"
    encoding: str = "utf-8"

    @property
    def paths(self) -> list[str]:
        return [str(path) for path in (*self.outputs, *self.references, self.source) if path is not None]

    @property
    def names(self) -> list[str]:
        """Of the systems: their files' names, without folder and suffix where that still tells them apart."""
        bare = [_SUFFIXES.sub("", str(path)) for path in self.outputs]
        choices = [Path(name).name for name in bare], bare
        return next((names for names in choices if len(set(names)) == len(names)), list(map(str, self.outputs)))

    def rows(self) -> Iterator[Row]:
        """Blank lines at the end of a file do not count against it."""
        if self.paths.count("-") > 1:
            raise InputError("only one of the files can be standard input")
        columns: list[Iterator[Any]] = [
            *(read_texts([path], field=self.field, encoding=self.encoding) for path in self.outputs),
            *(
                read_alternatives([path], field=self.reference_field, encoding=self.encoding)
                for path in self.references
            ),
        ]
        if self.source is not None:
            columns.append(read_texts([self.source], field=self.source_field, encoding=self.encoding))
        systems, count, blank = len(self.outputs), 0, []
        rows = zip_longest(*columns)
        for row in rows:
            if None in row:
                self._check_ends([row, *rows], count)
                break
            count += 1
            references = [text for some in row[systems : systems + len(self.references)] for text in some]
            blank.append(Row(row[:systems], references, "" if self.source is None else row[-1]))
            if _has_text(row):
                yield from blank
                blank = []
        if count == len(blank):
            raise InputError(f"{self.paths[0]}: holds no sentence")

    def _check_ends(self, rest: list[tuple[Any, ...]], count: int) -> None:
        if any(map(_has_text, rest)):
            sizes = [count + sum(cell is not None for cell in column) for column in zip(*rest, strict=True)]
            other = next(place for place, size in enumerate(sizes) if size != sizes[0])
            raise InputError(
                f"{self.paths[0]} has {sizes[0]:,} lines but {self.paths[other]} has {sizes[other]:,}; "
                "each needs one line or record for each sentence"
            )


def _has_text(row: tuple[Any, ...]) -> bool:
    return any("".join(cell).strip() for cell in row if cell)
