"""Training a model on segmented text."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from lm.base import store
from lm.base.files import StrPath, is_stream, locate
from lm.base.lines import in_blocks
from lm.base.threads import usable_cores
from lm.errors import InputError
from lm.formats.mapped import KIND, write_mapped
from lm.lexicon import RESERVED, Lexicon
from lm.tables import array_types
from lm.training.counting import count_ngrams
from lm.training.output import arpa_writer, build_contents
from lm.training.smoothing import FALLBACK_DISCOUNTS, Estimate
from lm.training.workspace import Plan, Progress, Workspace
from native.ngram.words import END

MAX_ORDER = 6  # the most that KenLM loads, as usually built
MAX_TOKENS = 2**32 - 1  # counts have 32 bits
_BLOCK_CHARACTERS = 1 << 18


@dataclass
class Summary:
    sentences: int = 0
    words: int = 0
    skipped: int = 0  # occurrences of the reserved words
    counts: list[int] = field(default_factory=list)  # of the model's n-grams, by order
    fallback_orders: list[int] = field(default_factory=list)

    def __str__(self) -> str:
        ngrams = ", ".join(f"{count:,} {order}-grams" for order, count in enumerate(self.counts, 1))
        return f"{ngrams}, from {self.words:,} words in {self.sentences:,} sentences"

    @property
    def notes(self) -> list[str]:
        """What the user should know about the corpus."""
        notes = []
        if self.skipped:
            notes.append(f"skipped {self.skipped:,} reserved symbols (<s>, </s>, <unk>) in the text")
        if self.fallback_orders:
            orders = ", ".join(f"{order}-grams" for order in self.fallback_orders)
            notes.append(
                f"too little varied text to estimate discounts for {orders}; used the fallback discounts "
                f"{FALLBACK_DISCOUNTS}"
            )
        return notes


def train(
    lines: Iterable[str],
    output: StrPath,
    *,
    order: int = 3,
    prune: Sequence[int] = (),
    vocabulary: Iterable[str] | None = None,
    max_vocabulary: int | None = None,
    mapped: bool = False,
    memory: int | str | None = None,
    source_bytes: int = 0,
    temp_dir: StrPath | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Estimate an interpolated modified Kneser-Ney model, and write it as ARPA or, with `mapped`, as a folder.

    Each line is a sentence whose words are parted by spaces; an item of `lines` may hold several lines.

    `prune` has for each order the count at or below which n-grams are dropped; its last value stands for the higher
    orders. N-grams are also dropped if they have a word outside `vocabulary`, or outside the `max_vocabulary`
    commonest. `memory` caps the process, in bytes or as in "500M", given that whatever makes `lines` needs
    `source_bytes`. Temporary files go in `temp_dir`, by default the output's folder. The model depends on
    neither `memory` nor `jobs`.
    """
    if not 1 <= order <= MAX_ORDER:
        raise InputError(f"--order {order}: must be from 1 to {MAX_ORDER}")
    for name, value in (("--max-vocabulary", max_vocabulary), ("--jobs", jobs)):
        if value is not None and value < 1:
            raise InputError(f"{name} {value}: must be at least 1")
    thresholds = _thresholds(prune, order)
    plan = Plan.within(memory, order, jobs or usable_cores(), source_bytes)
    if temp_dir is not None and not Path(temp_dir).is_dir():
        raise InputError(f"--temp-dir {temp_dir}: not a folder")
    listed = None if vocabulary is None else list(vocabulary)
    folder = Path(temp_dir or _default_folder(output))
    summary = Summary()
    try:
        with _writer(output, mapped, plan) as write, Workspace(plan, folder, progress) as space:
            tables = count_ngrams(_word_ids(lines, space, summary), order, space)
            allowed = None if listed is None else _among(listed, space.lexicon)
            estimate = Estimate(tables, thresholds, allowed, max_vocabulary, space)
            if estimate.counts[0] == len(RESERVED):
                raise InputError("pruning and the vocabulary limit leave no words; loosen them")
            write(estimate)
    except OSError as error:
        raise InputError(
            f"{output}: not written: {error.strerror or error} (temporary files go in {folder}; see --temp-dir)"
        ) from error
    summary.counts, summary.fallback_orders = estimate.counts, estimate.fallback_orders
    return summary


def _thresholds(prune: Sequence[int], order: int) -> list[int]:
    given = f"--prune {','.join(map(str, prune))}"
    if len(prune) > order:
        raise InputError(f"{given}: has {len(prune)} counts for a model of order {order}")
    if [0, *prune] != sorted([0, *prune]):
        raise InputError(f"{given}: counts must be zero or more, and must not fall from one order to the next")
    return [min(int(count), MAX_TOKENS) for count in [*prune, *[max(prune, default=0)] * order][:order]]


def _default_folder(output: StrPath) -> Path:
    """Beside the output, because the system's temporary folder is often small, or itself in memory."""
    return Path.cwd() if is_stream(output) else locate(output).parent


def _writer(output: StrPath, mapped: bool, plan: Plan) -> AbstractContextManager[Callable[[Estimate], None]]:
    def write(estimate: Estimate) -> None:
        size = sum(math.prod(shape) * dtype.itemsize for shape, dtype in array_types(estimate.counts).values())
        plan.check_room(estimate.lexicon, size)
        write_mapped(output, build_contents(estimate))

    if mapped:
        store.check_replaceable(output, KIND)
        return nullcontext(write)
    if Path(output).is_dir():
        raise InputError(f"{output}: is a folder; name an ARPA file, or ask for the mapped form")
    return arpa_writer(output)


def _word_ids(lines: Iterable[str], space: Workspace, summary: Summary) -> Iterator[np.ndarray]:
    for block in in_blocks(lines, _BLOCK_CHARACTERS):
        ids, skipped = space.lexicon.add(block)
        sentences = int(np.count_nonzero(ids == END))
        summary.sentences += sentences
        summary.words += len(ids) - sentences
        summary.skipped += skipped
        if summary.words + summary.sentences > MAX_TOKENS:
            raise InputError(f"the text has more than {MAX_TOKENS:,} words and sentence ends, which is the limit")
        space.plan.check_room(space.lexicon)
        space.report("reading words", summary.words, None)
        yield ids
    if not summary.words:
        raise InputError("the text has no words to train on")


def _among(listed: list[str], lexicon: Lexicon) -> np.ndarray:
    chosen = np.zeros(len(lexicon), np.bool_)
    chosen[lexicon.look_up(listed)[0]] = True
    return chosen
