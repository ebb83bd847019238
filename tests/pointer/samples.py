"""Tiny seeded networks, and checkpoints of them written without torch."""

import io
import pickle
import sys
import types
import zipfile
from collections import OrderedDict
from dataclasses import dataclass
from unittest import mock

import numpy as np

from reducer.pointer.importing import checkpoint_name
from reducer.pointer.model import Architecture, PointerModel
from reducer.pointer.settings import Settings
from reducer.pointer.vocabulary import SPECIAL_WORDS, Vocabulary

TINY = Architecture(hidden=7, embedding=5, rows=30)
VARIANTS = [
    TINY._replace(pointer=pointer, coverage=coverage) for pointer in (True, False) for coverage in (True, False)
]


def random_model(architecture=TINY, *, seed=0, spread=0.6, words=(), stop_bias=1.0):
    random = np.random.default_rng(seed)
    weights = {
        name: random.normal(0, spread, shape).astype(np.float32) for name, shape in architecture.shapes().items()
    }
    weights["projection.bias"][SPECIAL_WORDS.index("[STOP]")] = stop_bias
    listed = [*SPECIAL_WORDS, *words]
    listed += [f"w{number}" for number in range(len(listed), architecture.rows)]
    return PointerModel(architecture, weights, Vocabulary(listed), True, Settings())


def random_lines(model, count, longest, *, seed=0):
    """Of every length, with repeats and unknown words."""
    random = np.random.default_rng(seed)
    words = [*model.vocabulary.words[:40], *model.vocabulary.words[-10:], *"abcdefgh"]
    return [" ".join(random.choice(words, random.integers(1, longest + 1))) for _ in range(count)]


def vocabulary_file(model):
    return "".join(f"{word} 1\n" for word in model.vocabulary.words[len(SPECIAL_WORDS) :]).encode()


class FloatStorage:
    __module__ = "torch"


def _rebuild_tensor_v2(*arguments):
    raise AssertionError("a checkpoint's code was run")


_rebuild_tensor_v2.__module__ = "torch._utils"


@dataclass
class Storage:
    values: np.ndarray
    count: int
    view: tuple | None = None


@dataclass
class Tensor:
    storage: Storage
    offset: int
    shape: tuple
    strides: tuple

    def __reduce__(self):
        return _rebuild_tensor_v2, (self.storage, self.offset, self.shape, self.strides, False, OrderedDict())


def tensor(array):
    strides = tuple(stride // array.itemsize for stride in array.strides)
    return Tensor(Storage(array.ravel(), array.size), 0, array.shape, strides)


def state_dicts(model):
    contents = {"iter": 7}
    for name, array in model.weights.items():
        group, _, key = checkpoint_name(name).partition("/")
        contents.setdefault(group, OrderedDict())[key] = tensor(array)
    contents["decoder_state_dict"]["embedding.weight"] = contents["encoder_state_dict"]["embedding.weight"]
    return contents


def checkpoint_file(contents, container="zip", protocol=2):
    storages = {}

    class Pickler(pickle.Pickler):
        def persistent_id(self, value):
            if not isinstance(value, Storage):
                return None
            key = str(storages.setdefault(id(value), (len(storages), value))[0])
            return "storage", FloatStorage, key, "cpu", value.count, *[value.view] * (container == "legacy")

    pickled = io.BytesIO()
    fake = types.SimpleNamespace(FloatStorage=FloatStorage, _rebuild_tensor_v2=_rebuild_tensor_v2)
    with mock.patch.dict(sys.modules, {"torch": fake, "torch._utils": fake}):
        Pickler(pickled, protocol).dump(contents)
    return wrap(pickled.getvalue(), {str(key): storage for key, storage in storages.values()}, container)


def wrap(pickled, storages, container):
    if container == "legacy":
        header = [pickle.dumps(value, 2) for value in (0x1950A86A20F9469CFC6C, 1001, {"little_endian": True})]
        data = [len(storage.values).to_bytes(8, "little") + storage.values.tobytes() for storage in storages.values()]
        return b"".join([*header, pickled, pickle.dumps(list(storages), 2), *data])
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("model/data.pkl"), pickled)
        for key, storage in storages.items():
            archive.writestr(zipfile.ZipInfo(f"model/data/{key}"), storage.values.tobytes())
    return file.getvalue()
