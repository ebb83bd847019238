"""Turns a checkpoint of atulkum/pointer_summarizer, and its vocabulary, into a model folder."""

from typing import Any

import numpy as np

from lm.base import store
from lm.base.files import StrPath
from lm.errors import InputError
from reducer.pointer.checkpoint import Checkpoint, read_checkpoint
from reducer.pointer.model import KIND, Architecture, PointerModel
from reducer.pointer.settings import Settings
from reducer.pointer.unpickling import Tensor
from reducer.pointer.vocabulary import SPECIAL_WORDS, read_vocabulary

_STATE_DICTS = ("encoder_state_dict", "decoder_state_dict", "reduce_state_dict")
_LAYERS = {
    "embedding": "encoder_state_dict/embedding",
    "encoder": "encoder_state_dict/lstm",
    "features": "encoder_state_dict/W_h",
    "reduce_h": "reduce_state_dict/reduce_h",
    "reduce_c": "reduce_state_dict/reduce_c",
    "feed": "decoder_state_dict/x_context",
    "decoder": "decoder_state_dict/lstm",
    "query": "decoder_state_dict/attention_network.decode_proj",
    "energy": "decoder_state_dict/attention_network.v",
    "coverage": "decoder_state_dict/attention_network.W_c",
    "switch": "decoder_state_dict/p_gen_linear",
    "readout": "decoder_state_dict/out1",
    "projection": "decoder_state_dict/out2",
}
_TIED_EMBEDDING = "decoder_state_dict/embedding.weight"
_OLD_FEATURES = "decoder_state_dict/attention_network.W_h.weight"


def import_checkpoint(
    checkpoint: StrPath,
    vocabulary: StrPath,
    output: StrPath,
    *,
    allow_short_vocab: bool = False,
    lower_case: bool | None = None,
    **settings: Any,
) -> str:
    """Write the model folder and return a one-line summary.

    `lower_case` says whether the network was trained on lower-cased text; by default its vocabulary tells.
    The other keywords are the fields of `Settings`.
    """
    search = Settings(**settings)
    store.check_replaceable(output, KIND)
    try:
        architecture, weights = _read_weights(read_checkpoint(checkpoint))
    except InputError as error:
        raise InputError(f"{checkpoint}: {error}") from error
    words = read_vocabulary(vocabulary, architecture.rows)
    if len(words) < architecture.rows and not allow_short_vocab:
        raise InputError(
            f"{vocabulary}: gives {len(words)} words (the 4 special ones included) but the checkpoint has "
            f"{architecture.rows} rows, so it is probably the wrong file; if it is right, pass --allow-short-vocab"
        )
    if lower_case is None:
        lower_case = words.is_lower_case()
    PointerModel(architecture, weights, words, lower_case, search).save(output)
    summary = f"{output}: {architecture}, {'lower-cased' if lower_case else 'cased'}"
    if words.words[len(SPECIAL_WORDS)].startswith("\ufeff"):
        summary += "; the vocabulary's byte-order mark counts as part of its first word, so remove it if it is new"
    return summary


def checkpoint_name(weight: str) -> str:
    """Where a checkpoint keeps one of the model's weights, as `state dict/tensor`."""
    layer, _, part = weight.partition(".")
    return f"{_LAYERS[layer]}.{part}"


def _read_weights(checkpoint: Checkpoint) -> tuple[Architecture, store.Arrays]:
    tensors = _list_tensors(checkpoint.contents)
    if _OLD_FEATURES in tensors:
        raise InputError("keeps W_h in the decoder, as before November 2018; that older network is not supported")
    architecture = _infer_architecture(tensors)
    shapes = architecture.shapes()
    weights = {name: _read_array(checkpoint, tensors, checkpoint_name(name), shape) for name, shape in shapes.items()}
    embedding = weights["embedding.weight"]
    if not np.array_equal(embedding, _read_array(checkpoint, tensors, _TIED_EMBEDDING, embedding.shape)):
        raise InputError("its encoder and decoder have different embeddings, where this network shares one")
    if extra := tensors.keys() - {_TIED_EMBEDDING, *map(checkpoint_name, shapes)}:
        raise InputError(f"has the tensor {min(extra)[:80]!r}, which is no part of this network")
    return architecture, weights


def _list_tensors(contents: Any) -> dict[str, Tensor]:
    tensors: dict[str, Tensor] = {}
    for group in _STATE_DICTS:
        if not isinstance(contents, dict) or not isinstance(contents.get(group), dict):
            raise InputError(f"has no {group}, so it is not a pointer_summarizer checkpoint")
        tensors |= {f"{group}/{name}": value for name, value in contents[group].items() if isinstance(value, Tensor)}
    return tensors


def _infer_architecture(tensors: dict[str, Tensor]) -> Architecture:
    embedding, projection = (_find(tensors, checkpoint_name(f"{name}.weight")) for name in ("embedding", "projection"))
    sizes = (*embedding.shape, *projection.shape)
    if len(embedding.shape) != 2 or len(projection.shape) != 2 or 0 in sizes or sizes[0] <= len(SPECIAL_WORDS):
        raise InputError(f"its embedding and output have the impossible shapes {embedding.shape}, {projection.shape}")
    return Architecture(
        hidden=projection.shape[1],
        embedding=embedding.shape[1],
        rows=embedding.shape[0],
        pointer=any(checkpoint_name(name) in tensors for name in ("switch.weight", "switch.bias")),
        coverage=checkpoint_name("coverage.weight") in tensors,
    )


def _find(tensors: dict[str, Tensor], name: str) -> Tensor:
    if name not in tensors:
        raise InputError(f"the tensor {name} is missing")
    return tensors[name]


def _read_array(checkpoint: Checkpoint, tensors: dict[str, Tensor], name: str, shape: tuple[int, ...]) -> np.ndarray:
    tensor = _find(tensors, name)
    if tensor.shape != shape:
        raise InputError(f"the tensor {name} has the shape {tensor.shape}, where {shape} is needed")
    try:
        array = checkpoint.array(tensor)
    except InputError as error:
        raise InputError(f"the tensor {name} {error}") from error
    if not np.isfinite(array).all():
        raise InputError(f"the tensor {name} holds NaN or infinity; training had diverged, so try an earlier file")
    return array
