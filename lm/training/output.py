"""Writing an estimate as an ARPA file, or building the mapped form from it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

import numpy as np

from lm.base.files import StrPath, pack, writing
from lm.formats.contents import Contents
from lm.lexicon import code_units, word_starts
from lm.tables import empty_tables
from lm.training.smoothing import Estimate, NGrams
from native.ngram.filling import extend_keys, insert
from native.ngram.printing import print_ngrams

_BYTES_PER_FIELD = 12


@contextmanager
def arpa_writer(path: StrPath) -> Iterator[Callable[[Estimate], None]]:
    """Opens the file at once, so that a bad path is known before the work. It appears only when complete."""
    with writing(path, packed=True) as stream:
        yield partial(_write_arpa, stream, partial(pack, path, quick=True))


def _write_arpa(stream: IO[bytes], packed: Callable[[Any], bytes], estimate: Estimate) -> None:
    spellings = code_units(estimate.lexicon.spelled())
    starts = word_starts(spellings)

    def print_block(ngrams: NGrams) -> list[Any]:
        rows, probs, backoffs = ngrams
        pieces, room = [], 1024 + rows.size * _BYTES_PER_FIELD
        while len(rows):
            text = np.empty(room, np.uint8)
            lines, size = print_ngrams(rows, probs, backoffs, spellings, starts, text)
            if lines:
                pieces.append(packed(text[:size].data))
            rows, probs, backoffs, room = rows[lines:], probs[lines:], backoffs[lines:], 2 * room
        return pieces

    counts = "".join(f"ngram {order}={count}\n" for order, count in enumerate(estimate.counts, 1))
    stream.write(packed(f"\\data\\\n{counts}".encode()))
    for order in range(1, estimate.order + 1):
        stream.write(packed(b"\n\\%d-grams:\n" % order))
        for pieces in estimate.each_block(order, print_block):
            stream.writelines(pieces)
    stream.write(packed(b"\n\\end\\\n"))


def build_contents(estimate: Estimate) -> Contents:
    tables = empty_tables(estimate.counts)
    new_ids = np.cumsum(estimate.kept_words) - 1

    def key_block(ngrams: NGrams) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        last, *earlier = (new_ids.take(words) for words in ngrams.rows.T[-3::-1])
        keys = last.view(np.uint64)
        for words in earlier:
            extend_keys(keys, words)
        return keys, np.minimum(ngrams.probs, 0), ngrams.backoffs

    for order in range(1, estimate.order + 1):
        for keys, probs, backoffs in estimate.each_block(order, key_block):
            if order > 1:
                insert(tables, order, keys, probs, backoffs)
            else:
                tables.unigrams[keys, 0], tables.unigrams[keys, 1] = probs, backoffs if len(backoffs) else 0
    return Contents(estimate.lexicon.spelled(estimate.kept_words), estimate.counts, tables)
