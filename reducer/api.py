"""The Python API."""

import logging
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Protocol

import numpy as np

from lm.base import store
from lm.base.files import StrPath
from lm.errors import InputError
from lm.model import LanguageModel
from native.text.sentences import SENTENCES, WHOLE_LINES, WHOLE_TEXTS
from reducer.budget import Budget
from reducer.model.saved import BUNDLED_NGRAMS, Model
from reducer.result import Result
from reducer.scoring.junctions import Junctions
from reducer.scoring.paper import Paper
from reducer.scoring.viterbi import Viterbi
from reducer.search.method import Method
from reducer.subtitles.cues import Cue, ReducedCue, split_options
from reducer.task import Task
from reducer.text.analysis import Batch, analyse, in_batches
from reducer.text.rebuilding import Selection, build_results
from reducer.text.wrapping import PADDED_SPACE, unwrap
from reducer.topics.scoring import Topics

METHODS = ("viterbi", "paper", "pointer")
DEVICES = ("auto", "cpu", "cuda")
_COMMON_WORDS = "và của là có không người các được trong tôi đi"


class Selector(Protocol):
    def select(self, task: Task) -> Selection: ...


class Reducer:
    """Shortens sentences. The options of each call are the fields of `Budget`."""

    def __init__(self, method: Selector, topics: Topics) -> None:
        self.method, self._topics = method, topics

    @classmethod
    def load(
        cls, model: StrPath | None = None, method: str = "viterbi", lm: StrPath | None = None, device: str = "auto"
    ) -> "Reducer":
        for name, value, choices in (("--method", method, METHODS), ("--device", device, DEVICES)):
            if value not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        if method == "pointer" and model is None:
            raise InputError(
                "--method pointer needs --model, a folder made by `reduce train-pointer` or `reduce import`"
            )
        if method != "pointer" and device == "cuda":
            raise InputError(f"--device cuda is for --method pointer; {method} runs on the CPU")
        if method != "pointer" and model is not None and store.read_manifest(model)["kind"] == "pointer":
            raise InputError(f"{model}: holds a pointer model; add --method pointer")
        junctions = Junctions(LanguageModel.load(lm or BUNDLED_NGRAMS))
        if lm and not junctions.spell(analyse([_COMMON_WORDS])).ids.any():
            logging.getLogger(__name__).warning("%s: knows none of the commonest Vietnamese words", lm)
        learned = Model.load(None if method == "pointer" else model)
        deletion = Method((Paper if method == "paper" else Viterbi)(learned, junctions))
        if method == "pointer" and model is not None:
            from reducer.search.pointer import Pointer

            return cls(Pointer(model, device, deletion), learned.topics)
        return cls(deletion, learned.topics)

    def reduce(self, text: str, **options: Any) -> Result:
        """Split the text into sentences and reduce each. Line breaks stay."""
        return self._reduce([text], Budget(**options))[0]

    def reduce_sentence(self, text: str, **options: Any) -> Result:
        """Reduce the text as one sentence."""
        batch = analyse([text], WHOLE_TEXTS)
        return build_results(batch, self.method.select(Task(batch, Budget(**options))))[0]

    def reduce_many(self, texts: Iterable[str], **options: Any) -> Iterator[Result]:
        """`reduce` for each text, in order. The texts are read a batch at a time."""
        if isinstance(texts, str):
            raise TypeError("reduce_many takes several texts; for one, use reduce")
        budget = Budget(**options)
        return (result for some in in_batches(texts) for result in self._reduce(some, budget))

    def reduce_cues(self, cues: Iterable[tuple[float, float, str]], **options: Any) -> list[ReducedCue]:
        """Shorten subtitles, given as (start, end, text) with times in seconds. It also takes `Screen`'s fields."""
        from reducer.subtitles.fitting import CueFitter

        if not isinstance(self.method, Method):
            raise InputError("--method pointer cannot hold each cue to its own limit; use the default for subtitles")
        return CueFitter(self.method, *split_options(options)).fit([Cue(*cue) for cue in cues])

    def topic_words(self, texts: Iterable[str], *, lines: bool = False) -> Iterator[list[tuple[int, int, float]]]:
        """For each text, the start, end and significance of each topic word."""
        for some in in_batches(texts):
            batch = _analyse(some, lines)
            places = np.flatnonzero(batch.is_topic)
            owners = batch.sentence_texts.repeat(np.diff(batch.bounds))[places]
            starts, ends = (edge[places] - batch.text_starts[owners] for edge in (batch.words.start, batch.words.end))
            words = zip(starts.tolist(), ends.tolist(), self._topics.significance(batch)[places].tolist(), strict=True)
            yield from (list(islice(words, count)) for count in np.bincount(owners, minlength=len(some)).tolist())

    def _reduce(self, texts: list[str], budget: Budget) -> list[Result]:
        batch = _analyse(texts, budget.lines)
        results = build_results(batch, self.method.select(Task(batch, budget)))
        for text, result in zip(texts, results, strict=True):
            if "\r" in text:
                result.text = result.text.replace(PADDED_SPACE, " ")
        return results


def _analyse(texts: list[str], lines: bool) -> Batch:
    return analyse(texts, WHOLE_LINES) if lines else analyse(list(map(unwrap, texts)), SENTENCES)
