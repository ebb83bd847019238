"""The Python API."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from lm.errors import InputError
from lm.files import StrPath
from lm.model import LanguageModel
from native.text.sentences import SENTENCES, WHOLE_LINES, WHOLE_TEXTS
from reducer.budget import Budget
from reducer.methods.junctions import Junctions
from reducer.methods.paper import Paper
from reducer.methods.viterbi import Viterbi
from reducer.model import BUNDLED_NGRAMS, Model
from reducer.result import Result
from reducer.text.analysis import Batch, analyse, in_batches
from reducer.text.wrapping import unwrap

METHODS = ("viterbi", "paper", "pointer")
DEVICES = ("auto", "cpu", "cuda")
_COMMON_WORDS = "và của là có không người các được trong tôi đi"


class Method(Protocol):
    def reduce(self, batch: Batch, budget: Budget) -> list[Result]: ...


class Reducer:
    """Shortens sentences. The options of each call are the fields of `Budget`."""

    def __init__(self, method: Method) -> None:
        self.method = method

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
        junctions = Junctions(LanguageModel.load(lm or BUNDLED_NGRAMS))
        if lm and not junctions.spell(analyse([_COMMON_WORDS])).ids.any():
            logging.getLogger(__name__).warning("%s: knows none of the commonest Vietnamese words", lm)
        if method == "pointer" and model is not None:
            from reducer.methods.pointer import Pointer

            return cls(Pointer(model, device, Viterbi(Model.load(), junctions)))
        return cls((Paper if method == "paper" else Viterbi)(Model.load(model), junctions))

    def reduce(self, text: str, **options: Any) -> Result:
        """Split the text into sentences and reduce each. Line breaks stay."""
        return self._reduce([text], Budget(**options))[0]

    def reduce_sentence(self, text: str, **options: Any) -> Result:
        """Reduce the text as one sentence."""
        return self.method.reduce(analyse([text], WHOLE_TEXTS), Budget(**options))[0]

    def reduce_many(self, texts: Iterable[str], **options: Any) -> Iterator[Result]:
        """`reduce` for each text, in order. The texts are read a batch at a time."""
        if isinstance(texts, str):
            raise TypeError("reduce_many takes several texts; for one, use reduce")
        budget = Budget(**options)
        return (result for some in in_batches(texts) for result in self._reduce(some, budget))

    def _reduce(self, texts: list[str], budget: Budget) -> list[Result]:
        batch = analyse(texts, WHOLE_LINES) if budget.lines else analyse(list(map(unwrap, texts)), SENTENCES)
        return self.method.reduce(batch, budget)
