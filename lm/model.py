"""An n-gram model, whatever file it came from."""

import functools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from lm.base.files import COMPRESSORS, StrPath, reading
from lm.base.lines import in_blocks
from lm.base.threads import map_in_order, usable_cores
from lm.errors import InputError
from lm.formats.arpa_reader import read_arpa
from lm.formats.binary import MAGIC, read_binary
from lm.formats.contents import Contents
from lm.formats.mapped import read_mapped, write_mapped
from lm.lexicon import Lexicon
from lm.tables import has_sound_weights
from native.ngram.scoring import score_sentences

_BLOCK_CHARACTERS = 1 << 17
_CHECKED_WHEN_MAPPED = 1 << 21  # entries of each order; reading all would undo the point of mapping


class Scores(NamedTuple):
    """An item for each sentence."""

    log_probs: np.ndarray  # log10, from `<s>` up to and with `</s>`
    words: np.ndarray
    unknown: np.ndarray  # the words that the model lacks


class LanguageModel:
    def __init__(self, contents: Contents, name: StrPath, checked_entries: int | None = None) -> None:
        self._contents, self._name = contents, name
        if not has_sound_weights(contents.tables, checked_entries):
            raise self._damaged()
        self.tables = contents.tables
        self.counts = contents.counts
        self.order = len(contents.counts)
        self.start_id = self._marker_id("<s>", name)
        self.end_id = self._marker_id("</s>", name)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read an ARPA file (plain or compressed) or a KenLM binary, or map a folder that `save` wrote."""
        if Path(path).is_dir():
            return cls(read_mapped(path), path, _CHECKED_WHEN_MAPPED)
        try:
            with reading(path) as stream:
                is_plain = Path(path).is_file() and Path(path).suffix.lower() not in COMPRESSORS
                if not stream.peek(len(MAGIC)).startswith(MAGIC):  # type: ignore[attr-defined]
                    return cls(read_arpa(path, stream, Path(path).stat().st_size if is_plain else None), path)
            if not is_plain:
                raise InputError(f"{path}: a KenLM binary must be a plain file; decompress or save it first")
            return cls(read_binary(path), path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or error}") from error

    def save(self, folder: StrPath) -> None:
        """Write the mapped form, which loads at once."""
        write_mapped(folder, self._contents)

    @functools.cached_property
    def words(self) -> list[str]:
        """The vocabulary, by id."""
        return self._contents.spelled.decode(errors="replace").split(" ")[:-1]

    def score(self, sentences: Iterable[str]) -> np.ndarray:
        """The log10 probability of each segmented sentence, as `kenlm.Model.score` gives it, on all cores."""
        blocks = map_in_order(self.score_block, in_blocks(sentences, _BLOCK_CHARACTERS), usable_cores())
        return np.concatenate([np.empty(0), *(scores.log_probs for scores in blocks)])

    def score_block(self, sentences: Sequence[str]) -> Scores:
        """Score some segmented sentences on this thread."""
        ids, ends, _ = self._lexicon.look_up(sentences)
        return self.score_ids(ids, ends)

    def score_documents(self, documents: Sequence[str] | Sequence[bytes]) -> tuple[Scores, np.ndarray]:
        """Score their lines that have words. Also gives each document's first sentence, and then the end.

        A document without words is one empty sentence, as a blank line is to KenLM. Bytes are UTF-8.
        """
        lexicon = self._utf8_lexicon if documents and isinstance(documents[0], bytes) else self._lexicon
        ids, ends, bounds = lexicon.look_up(documents, by_line=True)
        return self.score_ids(ids, ends), bounds

    def score_ids(self, ids: np.ndarray, ends: np.ndarray) -> Scores:
        """Score the sentences `ids[ends[i - 1]:ends[i]]`, given without markers."""
        ids, ends = np.ascontiguousarray(ids, np.int32), np.ascontiguousarray(ends, np.int64)
        scores = Scores(np.empty(len(ends)), ends.copy(), np.empty_like(ends))
        scores.words[1:] -= ends[:-1]
        if scores.words.min(initial=0) < 0 or scores.words.sum() != len(ids):
            raise ValueError("ends must rise from zero to the number of ids")
        if ids.view(np.uint32).max(initial=0) >= self.counts[0]:
            raise ValueError(f"ids must be from 0 to {self.counts[0] - 1}")
        score_sentences(self.tables, ids, ends, self.start_id, self.end_id, scores.log_probs, scores.unknown)
        if not scores.log_probs.max(initial=0) < np.inf:
            raise self._damaged()
        return scores

    def _damaged(self) -> InputError:
        return InputError(f"{self._name}: holds a weight that is not a finite number; the model is damaged")

    @functools.cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self._contents.spelled.decode(errors="replace"))

    @functools.cached_property
    def _utf8_lexicon(self) -> Lexicon:
        return Lexicon(self._contents.spelled.decode(errors="replace").encode())

    def _marker_id(self, marker: str, name: StrPath) -> int:
        at = self._contents.spelled.find(f" {marker} ".encode())
        if at < 0:
            raise InputError(f"{name}: has no {marker} among its 1-grams, so it cannot score sentences")
        return self._contents.spelled.count(b" ", 0, at + 1)
