"""Training an n-gram model on users' files, which are segmented on the way."""

import math
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from lm.base.files import StrPath
from lm.base.lines import in_blocks
from lm.base.threads import map_in_order, usable_cores
from lm.errors import InputError
from lm.lexicon import RESERVED
from lm.training.trainer import Summary, train
from lm.training.workspace import Progress
from reducer.formats.naming import check_name
from reducer.formats.output import check_not_input
from reducer.formats.reading import read_texts
from reducer.formats.sources import STANDARD_STREAM

_BLOCK_CHARACTERS = 100_000
# The segmenter's peak, with so many threads, on the run that compiles it and builds its tables.
_SEGMENTER_BYTES, _SEGMENTERS_UNDER_A_CAP = 144 << 20, 4
_RESERVED = re.compile("|".join(RESERVED))


def train_lm(
    paths: Sequence[StrPath],
    output: StrPath,
    *,
    segmented: bool = False,
    lines: bool = False,
    field: str = "text",
    encoding: str = "utf-8",
    vocabulary_file: StrPath | None = None,
    jobs: int | None = None,
    show_progress: bool = False,
    **options: Any,
) -> Summary:
    """Train on files of raw or `segmented` text. The other options are those of `lm.training.trainer.train`."""
    output = "/dev/stdout" if output == STANDARD_STREAM else output
    if not options.get("mapped"):
        check_name(output, "arpa")
    check_not_input(output, filter(None, [*(paths or [STANDARD_STREAM]), vocabulary_file]))
    for path in paths:
        if options.get("prune") and str(path).isdigit() and not os.path.exists(path):
            raise InputError(f"{path}: no such file; the counts of --prune are joined by commas, as in --prune 0,0,1")
    texts: Iterable[str] = read_texts(paths, field=field, encoding=encoding, unwrap=not (segmented or lines))
    if not segmented:
        threads = jobs or usable_cores()
        if options.get("memory") is not None:
            threads = min(threads, _SEGMENTERS_UNDER_A_CAP)
        texts, options["source_bytes"] = _segmented(texts, lines, threads), _SEGMENTER_BYTES
    if vocabulary_file is not None:
        options["vocabulary"] = read_texts([vocabulary_file], encoding=encoding)
    with _progress_bar(show_progress) as progress:
        return train(texts, output, jobs=jobs, progress=progress, **options)


def _segmented(texts: Iterable[str], lines: bool, threads: int) -> Iterator[str]:
    # Imported here, so that segmented text is spared the segmenter's time and memory.
    from reducer.text.segmenting import segment
    from reducer.text.tables import tables

    def segment_block(block: list[str]) -> str:
        # The segmenter would break reserved symbols into words. They go round it, for the trainer to count and skip.
        reserved = [f"{symbol} " for text in block for symbol in _RESERVED.findall(text)]
        cleaned = [unicodedata.normalize("NFC", _RESERVED.sub(" ", text)) for text in block]
        sentences = "".join(segment(cleaned, lines=lines))
        return sentences and "".join(reserved) + sentences

    tables()  # once, rather than in every thread
    yield from filter(None, map_in_order(segment_block, in_blocks(texts, _BLOCK_CHARACTERS), threads))


@contextmanager
def _progress_bar(wanted: bool) -> Iterator[Progress | None]:
    if not wanted:
        yield None
        return
    from tqdm import tqdm

    def show(stage: str, done: int, total: int | None) -> None:
        if stage != bar.desc:
            bar.set_description_str(stage, refresh=False)
            bar.reset(total or math.inf)
        bar.update(done - bar.n)

    with tqdm(unit="", unit_scale=True, miniters=1, leave=False) as bar:
        yield show
