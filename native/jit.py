"""The decorators that compile kernels, with a disk cache that survives upgrades and damage."""

import contextlib
import functools
import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from (native[\w.]*) import (\w+)", re.MULTILINE)

# Called before a kernel is compiled rather than loaded, so that a command can explain the wait.
compile_listeners: list[Callable[[], None]] = []


@functools.cache
def fingerprint(source: Path) -> bytes:
    """A digest of a module and the kernels' modules that it imports. Numba alone would watch one file."""
    text = source.read_bytes()
    digest = hashlib.sha256(text)
    for package, name in _IMPORT.findall(text):
        base = _ROOT.joinpath(*package.decode().split("."))
        module = base / f"{name.decode()}.py" if base.is_dir() else base.with_suffix(".py")
        digest.update(fingerprint(module))
    return digest.digest()


class _SturdyCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = fingerprint(Path(function.__code__.co_filename))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        compiled = None
        try:
            compiled = super().load_overload(sig, target_context)
        except Exception:  # a damaged file can fail to unpickle in any way; compiling again mends it
            with contextlib.suppress(OSError):
                self.flush()
        if compiled is None:
            for listener in compile_listeners:
                listener()
        return compiled

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function that Python calls: `@kernel`, or `@kernel(fastmath=True)`. It releases the GIL."""
    if function is None:
        return functools.partial(kernel, **options)
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    with contextlib.suppress(RuntimeError):  # raised when no folder at all is writable
        dispatcher._cache = _SturdyCache(function)
    return dispatcher


def step(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function that only kernels call and that allocates nothing.

    It is built without reference counting, which would otherwise cost two atomic operations per array per call.
    """
    if function is None:
        return functools.partial(step, **options)
    return numba.njit(_nrt=False, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)(
        function
    )
