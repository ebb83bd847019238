"""The Python API."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice, repeat, tee
from typing import Any, TypeVar

import numpy as np

from lm.base.files import StrPath
from lm.base.lines import as_texts
from lm.errors import InputError
from native.text.sentences import SENTENCES, WHOLE_LINES, WHOLE_TEXTS
from reducer.budget import LENGTHS, Budget, is_several, own_length
from reducer.loading import load_method
from reducer.prose.readers import check_format
from reducer.prose.reading import Reading
from reducer.result import Result
from reducer.scoring.viterbi import Viterbi
from reducer.search.aligning import deletion_risk
from reducer.search.method import Method
from reducer.subtitles.cues import Cue, ReducedCue, split_options
from reducer.text.analysis import in_batches
from reducer.text.wrapping import WRAPPED
from reducer.topics.scoring import Topics
from reducer.warming import warm_up

Missing = TypeVar("Missing")


class Reducer:
    """Shortens sentences. The options of each call are the fields of `Budget`."""

    def __init__(self, method: Method, topics: Topics) -> None:
        self.method, self.topics = method, topics

    @classmethod
    def load(
        cls,
        model: StrPath | None = None,
        method: str = "viterbi",
        lm: StrPath | None = None,
        device: str = "auto",
        effort: str = "auto",
    ) -> "Reducer":
        warm_up()
        return cls(*load_method(model, method, lm, device, effort))

    def reduce(self, text: str, *, format: str = "text", **options: Any) -> Result:
        """Reduce each sentence of the text's prose. `format` is "text", "markdown" or "html"; all else stays."""
        return self._reduce([text], [check_format(format)], [Budget(**options)])[0][0]

    def reduce_sentence(self, text: str, **options: Any) -> Result:
        """Reduce the text as one sentence."""
        budget = Budget(**options)
        reading = Reading([text], [WRAPPED], WHOLE_TEXTS, budget.per)
        return reading.results(next(self.method.select([reading.task(reading.fitted(budget))])))[0]

    def reduce_many(
        self, texts: Iterable[str | Missing], *, format: str = "text", **options: Any
    ) -> Iterator[Result | Missing]:
        """`reduce` for each text, in order, read a batch at a time. None, NaN and pandas' NA come back as they are.

        The length may be an iterable, with one for each text.
        """
        if isinstance(texts, str):
            raise TypeError("reduce_many takes several texts; for one, use reduce")
        own = {name: options[name] for name in LENGTHS if is_several(options.get(name))}
        options.update(dict.fromkeys(own, 1))
        budget, formats = Budget(**options), [check_format(format)]
        items, ahead = tee(texts)
        batches = in_batches(as_texts(ahead))
        work = _with_lengths(batches, budget, own[budget.unit]) if own else zip(batches, repeat(budget))
        results = (result for some, each in work for result in self._reduce(some, formats * len(some), [each])[0])
        return (result if isinstance(item, str) else item for result, item in zip(results, items, strict=True))

    def reduce_cues(self, cues: Iterable[Cue | tuple[float, float, str]], **options: Any) -> list[ReducedCue]:
        """Shorten subtitles, given as (start, end, text) with times in seconds. It also takes `Screen`'s fields."""
        return self.cue_versions(cues, [options])[0]

    def versions(
        self, texts: Sequence[str], lengths: Sequence[Mapping[str, Any]], *, format: str | Sequence[str] = "text"
    ) -> list[list[Result]]:
        """The texts' results under each of several sets of options that differ only in length, for little more work."""
        return self._reduce(texts, _formats(format, len(texts)), [Budget(**options) for options in lengths])

    def cue_versions(
        self, cues: Iterable[Cue | tuple[float, float, str]], lengths: Sequence[Mapping[str, Any]]
    ) -> list[list[ReducedCue]]:
        """The same for subtitles."""
        from reducer.subtitles.fitting import fit_cues
        from reducer.subtitles.limits import Limits

        if type(self.method) is not Method:
            raise InputError("--method pointer cannot hold each cue to its own limit; use the default for subtitles")
        return fit_cues(self.method, [Cue(*cue) for cue in cues], [Limits(*split_options(each)) for each in lengths])

    def risk(self, source: str, reduction: str) -> float:
        """The chance that a reduction of one sentence is broken or false. It must be the source with words deleted."""
        scorer = self.method.assessor() if self.method.assessor else self.method.scorer
        assert isinstance(scorer, Viterbi)
        return deletion_risk(scorer, source, reduction)

    def topic_words(
        self, texts: Iterable[str], *, lines: bool = False, format: str | Sequence[str] = "text"
    ) -> Iterator[list[tuple[int, int, float]]]:
        """For each text, the start, end and significance of each topic word."""
        done = 0
        for some in in_batches(texts):
            formats = _formats(format if isinstance(format, str) else format[done : done + len(some)], len(some))
            reading, done = Reading(some, formats, WHOLE_LINES if lines else SENTENCES), done + len(some)
            batch = reading.batch
            places = np.flatnonzero(batch.is_topic)
            counts = np.diff(places.searchsorted(batch.bounds[batch.text_sentences[reading.text_firsts]]))
            starts, ends = reading.offsets.of(np.array([batch.words.start[places], batch.words.end[places]])).tolist()
            words = zip(starts, ends, self.topics.significance(batch)[places].tolist(), strict=True)
            yield from (list(islice(words, count)) for count in counts.tolist())

    def _reduce(self, texts: Sequence[str], formats: Sequence[str], budgets: list[Budget]) -> list[list[Result]]:
        reading = Reading(texts, formats, WHOLE_LINES if budgets[0].lines else SENTENCES, budgets[0].per)
        versions = []
        for _, (first, *rest) in groupby(map(reading.fitted, budgets), reading.guards_key):
            task = reading.task(first)
            versions += [reading.results(each) for each in self.method.select([task, *map(task.under, rest)])]
        return versions


def _with_lengths(
    batches: Iterable[list[str]], budget: Budget, lengths: Iterable[Any]
) -> Iterator[tuple[list[str], Budget]]:
    """A text that is missing needs no length."""
    numbered = enumerate(lengths)
    for texts in batches:
        own = []
        for text, (number, length) in zip(texts, numbered, strict=False):
            try:
                own.append(own_length(budget.unit, length) if text else 1)
            except InputError as error:
                raise InputError(f"item {number}: {error}") from None
        if len(own) < len(texts):
            raise InputError(f"{budget.unit} has fewer lengths than there are texts")
        yield texts, budget.with_length(own)
    if next(numbered, None):
        raise InputError(f"{budget.unit} has more lengths than there are texts")


def _formats(format: str | Sequence[str], count: int) -> Sequence[str]:
    """The command gives one for each text."""
    return [check_format(format)] * count if isinstance(format, str) else format
