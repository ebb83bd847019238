"""Putting a method together from the models that it needs."""

import functools
import logging

from lm.base import store
from lm.base.files import StrPath
from lm.errors import InputError
from lm.model import LanguageModel
from reducer.model.devices import check_device, require_gpu
from reducer.model.saved import LargeModel, Model
from reducer.scoring.junctions import Junctions
from reducer.scoring.paper import Paper
from reducer.scoring.viterbi import Viterbi
from reducer.search.method import Method
from reducer.text.accents import BUNDLED_NGRAMS
from reducer.text.analysis import analyse
from reducer.topics.scoring import Topics

METHODS = ("viterbi", "paper", "pointer")
EFFORTS = ("fast", "auto", "best")
_COMMON_WORDS = "và của là có không người các được trong tôi đi"


def load_method(
    model: StrPath | None, method: str, lm: StrPath | None, device: str, effort: str
) -> tuple[Method, Topics]:
    for name, value, choices in (("--method", method, METHODS), ("--effort", effort, EFFORTS)):
        if value not in choices:
            raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    check_device(device)
    if method == "pointer" and model is None:
        raise InputError("--method pointer needs --model, a folder made by `reduce train-pointer` or `reduce import`")
    if method != "pointer" and model is not None and store.read_manifest(model)["kind"] == "pointer":
        raise InputError(f"{model}: holds a pointer model; add --method pointer")
    junctions = Junctions(LanguageModel.load(lm or BUNDLED_NGRAMS))
    if lm and not junctions.spell(analyse([_COMMON_WORDS])).ids.any():
        logging.getLogger(__name__).warning("%s: knows none of the commonest Vietnamese words", lm)
    learned = Model.load(None if method == "pointer" else model)
    topics = learned.topics
    if device == "cuda":
        second_opinion = method == "viterbi" and effort == "auto" and not learned.own_style
        if not (method == "pointer" or effort == "best" or second_opinion):
            raise InputError("--device cuda is for the large network and pointer networks, and this run has neither")
        require_gpu()
    own = functools.cache(lambda: Viterbi(learned, topics, junctions))
    large = functools.cache(lambda: Viterbi(LargeModel.load(), topics, junctions, device))
    bundled = functools.cache(lambda: Viterbi(Model.load(), topics, junctions)) if learned.own_style else own
    assessor = large if effort == "best" else bundled
    if method == "pointer" and model is not None:
        from reducer.search.pointer import Pointer

        return Pointer(model, device, own(), assessor), topics
    if method == "paper":
        return Method(Paper(topics, junctions), assessor=assessor), topics
    if learned.own_style:
        return Method(own(), assessor=None if own().knows_hazards and effort != "best" else assessor), topics
    return Method(large() if effort == "best" else own(), large if effort == "auto" else None), topics
