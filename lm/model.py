"""An n-gram model, whatever file it came from."""

import functools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from lm.errors import InputError
from lm.files import StrPath, reading
from lm.formats.arpa_reader import read_arpa
from lm.formats.contents import Contents
from lm.formats.mapped import read_mapped, write_mapped
from lm.lexicon import Lexicon
from native.ngram.words import UNKNOWN


class LanguageModel:
    unknown_id = UNKNOWN

    def __init__(self, contents: Contents, name: StrPath) -> None:
        self._contents = contents
        self.tables = contents.tables
        self.counts = contents.counts
        self.order = len(contents.counts)
        self.start_id = self._marker_id("<s>", name)
        self.end_id = self._marker_id("</s>", name)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read an ARPA file (plain or compressed) or a KenLM binary, or map a folder that `save` wrote."""
        if Path(path).is_dir():
            return cls(read_mapped(path), path)
        try:
            with reading(path) as stream:
                return cls(read_arpa(path, stream), path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or error}") from error

    def save(self, folder: StrPath) -> None:
        """Write the mapped form, which loads at once."""
        write_mapped(folder, self._contents)

    @functools.cached_property
    def words(self) -> list[str]:
        """The vocabulary, by id."""
        return self._contents.spelled.decode(errors="replace").split(" ")[:-1]

    def _marker_id(self, marker: str, name: StrPath) -> int:
        at = self._contents.spelled.find(f" {marker} ".encode())
        if at < 0:
            raise InputError(f"{name}: has no {marker} among its 1-grams, so it cannot score sentences")
        return self._contents.spelled.count(b" ", 0, at + 1)
