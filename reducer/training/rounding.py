"""The large network as it ships: a byte for each weight, in the order in which the kernels read them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from lm.base.store import Arrays
from native.layers.packing import to_panels
from native.network.transformer import HEAD_SIZE, Product
from reducer.model.large import PRODUCTS
from reducer.model.subwords import PADDING, POSITIONS
from reducer.text.tables import pack_words
from reducer.training.teacher import Teacher


@torch.inference_mode()
def to_arrays(teacher: Teacher, sample: Sequence[str]) -> Arrays:
    """`sample` has a few dozen sentences, which show the usual range of each channel."""
    seen, layers, embeddings = _inputs(teacher, sample), teacher.encoder.encoder.layer, teacher.encoder.embeddings
    stacks = defaultdict(list)
    for layer in layers:
        own = layer.attention.self
        mixing = [own.query, own.key, own.value]
        parts = mixing, [layer.attention.output.dense], [layer.intermediate.dense], [layer.output.dense]
        for name, linears in zip(PRODUCTS, parts, strict=True):
            rows = np.vstack([np.column_stack([each.weight.numpy(), each.bias.numpy()]) for each in linears])
            if linears is mixing:
                rows[: len(rows) // 3] /= np.sqrt(HEAD_SIZE)
            for part, array in _product(rows[:, :-1], rows[:, -1], np.vstack(seen[linears[0]]))._asdict().items():
                stacks[f"{name}.{part}"].append(array)
        stacks["norms"].append(np.array([_norm(layer.attention.output.LayerNorm), _norm(layer.output.LayerNorm)]))
    rounded, units = _bytes(embeddings.word_embeddings.weight.numpy())
    positions = embeddings.position_embeddings.weight[PADDING + 1 :] + embeddings.token_type_embeddings.weight[0]
    return {
        **{name: np.array(stack) for name, stack in stacks.items()},
        **{f"head.{name}": weight.half().numpy() for name, weight in teacher.head.state_dict().items()},
        "embeddings": rounded,
        "embedding_units": units,
        "positions": positions[:POSITIONS].half().numpy(),
        "first_norm": _norm(embeddings.LayerNorm),
        "subwords": pack_words(teacher.subwords),
        "subword_scores": np.array(teacher.scores, np.float32),
    }


def _inputs(teacher: Teacher, sample: Sequence[str]) -> dict[nn.Module, list[np.ndarray]]:
    seen = defaultdict(list)
    hooks = [
        linear.register_forward_pre_hook(lambda module, inputs: seen[module].append(inputs[0][0].float().numpy()))
        for linear in teacher.encoder.modules()
        if isinstance(linear, nn.Linear)
    ]
    for sentence in teacher.split(sample):
        teacher([sentence])
    for hook in hooks:
        hook.remove()
    return seen


def _product(weight: np.ndarray, bias: np.ndarray, inputs: np.ndarray) -> Product:
    """A few channels are far larger than the rest and would take all of a byte, so the weights share their range."""
    middle = inputs.mean(0)
    reach = np.abs(inputs - middle).max(0)
    spread = np.sqrt(reach.clip(min=np.median(reach)) / np.abs(weight).max(0))
    rounded, units = _bytes(weight * spread)
    outputs = np.array([units, units * rounded.sum(1), bias + weight @ middle], np.float32)
    return Product(
        np.array([1 / spread, -middle / spread], np.float32), to_panels(rounded.view(np.int32), np.int32), outputs
    )


def _bytes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    units = (np.abs(rows).max(1).clip(min=1e-9) / 127).astype(np.float32)
    return np.ascontiguousarray(np.rint(rows / units[:, None]), np.int8), units


def _norm(norm: nn.Module) -> np.ndarray:
    return torch.stack(list(norm.parameters())).numpy()
