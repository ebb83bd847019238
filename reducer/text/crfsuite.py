"""Reading a CRFsuite model's file. The library shows its weights only as a text dump, which takes far longer."""

import struct
from typing import NamedTuple

import numpy as np

# The magic, the file's size, its type, its version and three counts; then where the features and two name lists start.
_HEADER = struct.Struct("<28x3I")
_FEATURE = np.dtype([("is_transition", "<u4"), ("source", "<u4"), ("label", "<u4"), ("weight", "<f8")])


class Weights(NamedTuple):
    attributes: list[str]
    states: np.ndarray  # [attribute, label]
    transitions: np.ndarray  # [from label, to label]


def read_crfsuite(data: bytes, labels: list[str], width: int) -> Weights:
    """The labels are numbered as in `labels`, and padded to `width` with zeros."""
    features_at, labels_at, attributes_at = _HEADER.unpack_from(data)
    (count,) = struct.unpack_from("<8xI", data, features_at)
    features = np.frombuffer(data, _FEATURE, count, features_at + 12)
    moves, states = features[features["is_transition"] == 1], features[features["is_transition"] == 0]
    columns, attributes = np.array(list(map(labels.index, _names(data, labels_at)))), _names(data, attributes_at)
    # Weights have six decimals, as in the dump from which the bundled networks learned their tags.
    weights = Weights(attributes, np.zeros((len(attributes), width), np.float32), np.zeros((width, width), np.float32))
    weights.states[states["source"], columns[states["label"]]] = states["weight"].round(6)
    weights.transitions[columns[moves["source"]], columns[moves["label"]]] = moves["weight"].round(6)
    return weights


def _names(data: bytes, start: int) -> list[str]:
    """A list ends with the offset of each name's record: its number, its size, and the name with a NUL after it."""
    count, offsets_at = struct.unpack_from("<16x2I", data, start)
    places = np.frombuffer(data, "<u4", count, start + offsets_at) + start + 8
    return [data[at : data.index(0, at)].decode() for at in places.tolist()]
