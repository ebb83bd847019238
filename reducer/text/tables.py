"""The front end's tables: made on first use, then mapped from the user's cache folder."""

import contextlib
import functools
import hashlib
import importlib.util
import shutil
import unicodedata
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import platformdirs

from lm.base import store
from lm.errors import InputError
from native.jit import cache_folder, explain_wait, fingerprint
from native.text.crf import Crf
from native.text.kinds import Alphabet, Spelling
from reducer.text.alphabet import phrase_keys

_KIND, _VERSION = "tables", 1


class Tables(NamedTuple):
    alphabet: Alphabet
    spelling: Spelling
    segmenter: Crf
    tagger: Crf


@functools.cache
def tables() -> Tables:
    folder = cache_folder(platformdirs.user_cache_path("reduce"), _KIND, _stamp())
    with contextlib.suppress(InputError, KeyError, TypeError):
        settings, arrays = store.load(folder, _KIND, _VERSION)
        if settings["checksum"] == _checksum(arrays):
            parts = Tables.__annotations__.items()
            return Tables(*(part(*(arrays[f"{name}.{field}"] for field in part._fields)) for name, part in parts))
    built = _build()
    arrays = {
        f"{name}.{field}": array
        for name, part in built._asdict().items()
        for field, array in part._asdict().items()  # type: ignore[attr-defined]
    }
    # Where nothing can be written, or another first run got there first, these tables serve this run alone.
    with contextlib.suppress(OSError, InputError):
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        store.save(folder, _KIND, _VERSION, {"checksum": _checksum(arrays)}, arrays)
    return built


def keys_of(phrases: Sequence[str]) -> np.ndarray:
    """The key under which models know each word or phrase, whatever its case, Unicode form or tone placement."""
    return phrase_keys(tables().alphabet, phrases)[1]


def pack_words(words: Sequence[str]) -> np.ndarray:
    """Models save their words, not keys, so that they outlast any change in how keys are made."""
    return np.frombuffer("".join(f"{word}\n" for word in words).encode(errors="replace"), np.uint8)


def unpack_words(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode(errors="replace").split("\n")[:-1]


def _pipeline() -> Path:
    """Found without importing underthesea, which takes longer than a whole short run."""
    spec = importlib.util.find_spec("underthesea")
    assert spec and spec.origin, "underthesea is a dependency"
    return Path(spec.origin).parent / "pipeline"


def _stamp() -> str:
    """Changes with anything that the tables are made from."""
    here = Path(__file__).parent
    digest = hashlib.sha256(unicodedata.unidata_version.encode())
    digest.update((_pipeline().parent / "version.py").read_bytes())
    digest.update(fingerprint(here / "alphabet.py", here / "conversion.py", here / "crfsuite.py").encode())
    return digest.hexdigest()


def _checksum(arrays: store.Arrays) -> list[int]:
    return [zlib.crc32(arrays[name].data) for name in sorted(arrays)]


def _build() -> Tables:
    from reducer.text import alphabet, conversion

    explain_wait()
    pipeline, letters = _pipeline(), alphabet.build_alphabet()
    return Tables(
        letters,
        conversion.build_spelling(pipeline, letters),
        conversion.build_segmenter(pipeline, letters),
        conversion.build_tagger(pipeline, letters),
    )
