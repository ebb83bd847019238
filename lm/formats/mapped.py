"""This project's own form: the query tables as they lie in memory, so that loading is only mapping."""

import operator

import numpy as np

from lm.base import store
from lm.base.files import StrPath
from lm.errors import InputError
from lm.formats.contents import Contents
from lm.tables import array_types, layout_for
from native.ngram.query import Tables

KIND, _VERSION = "n-gram", 1


def write_mapped(folder: StrPath, contents: Contents) -> None:
    arrays = {name: getattr(contents.tables, name) for name in array_types(contents.counts)}
    arrays["words"] = np.frombuffer(contents.spelled, np.uint8)
    store.save(folder, KIND, _VERSION, {"counts": contents.counts}, arrays)


def read_mapped(folder: StrPath) -> Contents:
    settings, arrays = store.load(folder, KIND, _VERSION)
    # Kernels do not check bounds, so every size must be the one that the counts imply.
    try:
        counts, spelled = list(map(operator.index, settings["counts"])), arrays.pop("words").tobytes()
        found = {name: (array.shape, array.dtype) for name, array in arrays.items()}
        sound = found == array_types(counts) and min(counts) >= 0 and spelled.count(b" ") == counts[0]
    except (LookupError, TypeError, OverflowError):
        sound = False
    if not sound:
        raise InputError(f"{folder}: its arrays do not match its {store.MANIFEST}; the model is damaged")
    return Contents(spelled, counts, Tables(layout=layout_for(counts), **arrays))
