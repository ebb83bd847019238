"""Records to train on, and a large network of any size with seeded random weights."""

import json

import numpy as np

from reducer.model.large import PRODUCTS
from reducer.model.network import head_shapes
from reducer.model.saved import LargeModel, Terms, Tuning
from reducer.model.subwords import POSITIONS
from reducer.text.analysis import analyse
from reducer.text.tables import pack_words


def write_records(path, **columns):
    records = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def read(network, texts):
    batch = analyse(texts)
    return network.read(batch, batch.bounds[:-1], batch.bounds[1:])


def random_large(words, width=64, inner=64, layers=1, head_width=16):
    """Each of `words` is one subword."""
    random, subwords = (
        np.random.default_rng(0),
        ["<s>", "<pad>", "</s>", "<unk>", *(f"▁{word}" for word in sorted(words))],
    )

    def near(middle, spread, *shape):
        return (middle + spread * random.normal(size=shape)).astype(np.float32)

    def scales_and_shifts(*shape):
        return np.stack([near(1, 0.1, *shape), near(0, 0.1, *shape)], -2)

    arrays = {name: near(0, 0.05, *shape) for name, shape in head_shapes(width, head_width, hazards=True).items()}
    arrays["head.hazard.bias"] -= 6
    sizes = (width, 3 * width), (width, width), (width, inner), (inner, width)
    for name, (inputs, outputs) in zip(PRODUCTS, sizes, strict=True):
        weights = random.integers(-127, 128, (layers, outputs // 64, inputs // 4, 64, 4), np.int8)
        units = near(1, 0.1, layers, outputs) / np.float32(100 * inputs**0.5)
        sums = weights.sum((2, 4), np.float32).reshape(layers, outputs)
        arrays[f"{name}.inputs"] = scales_and_shifts(layers, inputs)
        arrays[f"{name}.panels"] = weights.view(np.int32)[..., 0]
        arrays[f"{name}.outputs"] = np.stack([units, units * sums, near(0, 0.1, layers, outputs)], 1)
    arrays |= {
        "norms": scales_and_shifts(layers, 2, width),
        "first_norm": scales_and_shifts(width),
        "embeddings": random.integers(-127, 128, (len(subwords), width), np.int8),
        "embedding_units": near(0.01, 0.001, len(subwords)),
        "positions": near(0, 0.3, POSITIONS, width),
        "subwords": pack_words(subwords),
        "subword_scores": near(-5, 1, len(subwords)),
    }
    return LargeModel(arrays, Tuning(Terms(fault=50.0, point=12.0, firm=15.0, soft=4.0)))
