"""The decorators that compile kernels, with a disk cache that survives upgrades and damage."""

import atexit
import contextlib
import functools
import gc
import hashlib
import logging
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import errors, event

from native.pipeline import KernelCompiler, StepCompiler, load_cached

_PACKAGE = Path(__file__).resolve().parent
_configuring = threading.Lock()
_kernels: set[Any] = set()
_aside: dict[Any, subprocess.Popen[bytes]] = {}  # the kernels that another process is compiling


@functools.cache
def explain_wait() -> None:
    logging.getLogger(__name__).info("first run: compiling; later runs will start at once")


class _Compiling(event.Listener):
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"] in _kernels:
            explain_wait()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Compiling())


@functools.cache
def fingerprint(*others: Path) -> str:
    """A digest of this whole package and `others`. Numba would watch a kernel's own file, and not what it inlines."""
    sources = [*sorted(filter(Path.is_file, _PACKAGE.rglob("*.py"))), *others]
    return hashlib.sha256(b"\0".join(source.name.encode() + source.read_bytes() for source in sources)).hexdigest()


def cache_folder(home: Path, kind: str, stamp: str) -> Path:
    """Where this installation keeps what it made from `stamp`. What it made from any other is removed."""
    prefix = f"{kind}-{hashlib.sha256(os.fsencode(_PACKAGE)).hexdigest()[:6]}-"
    folder = home / (prefix + stamp[:12])
    with contextlib.suppress(OSError):
        for stale in set(home.glob(f"{prefix}*")) - {folder}:
            shutil.rmtree(stale, ignore_errors=True)
    return folder


@functools.cache
def _kernel_folders() -> list[Path]:
    homes = numba.config.CACHE_DIR, _PACKAGE / "__pycache__", platformdirs.user_cache_path("reduce")
    return [cache_folder(Path(home), "kernels", fingerprint()) for home in homes if home]


def cached(jit: Callable[..., Any]) -> Any:
    """A dispatcher that caches in the first folder that can be written, or else nowhere."""
    with _configuring:
        folders, usual = _kernel_folders(), numba.config.CACHE_DIR
        try:
            for folder in folders:
                numba.config.CACHE_DIR = str(folder)  # numba reads it as it decorates, and not again
                with contextlib.suppress(RuntimeError):  # raised when no folder at all is writable
                    dispatcher = jit(cache=True)
                    if Path(dispatcher.stats.cache_path).is_relative_to(folder):
                        dispatcher.compile = functools.partial(_compile_mending, dispatcher, dispatcher.compile)
                        return dispatcher
        finally:
            numba.config.CACHE_DIR = usual
    return jit()


def _cache_files(dispatcher: Any) -> list[Path]:
    return list(Path(dispatcher.stats.cache_path).glob(f"*.{dispatcher.__name__}-*.nb[ic]"))


def _is_cached(dispatcher: Any) -> bool:
    return any(file.suffix == ".nbc" for file in _cache_files(dispatcher))  # which is written after its index


def _compile_mending(dispatcher: Any, compile: Callable[[Any], Any], signature: Any) -> Any:
    """Loading can fail, and then saving; after that, numba has the kernel in memory."""
    while dispatcher in _aside and _aside[dispatcher].poll() is None and not _is_cached(dispatcher):
        time.sleep(0.02)
    with _without_collecting():
        for _ in "load", "save":
            try:
                return compile(signature)
            except errors.NumbaError:
                raise
            except Exception:  # a damaged file can fail to unpickle in any way
                for file in _cache_files(dispatcher):
                    with contextlib.suppress(OSError):
                        file.unlink()
        return compile(signature)


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """Numba makes so many objects that the collector would take a sixth of its time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def compile_aside(kernel: Any, first_call: Callable[[], object]) -> None:
    """If the kernel is not cached, have another process run `first_call`, which compiles it, and perhaps others."""
    if numba.config.DISABLE_JIT or kernel.signatures or kernel in _aside or not kernel.stats.cache_path:
        return
    if not _is_cached(kernel):
        module, name = first_call.__module__, first_call.__name__
        program = f"import sys; sys.path[:] = sys.argv[1:]; from {module} import {name}; {name}()"
        quiet: dict[str, Any] = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        with contextlib.suppress(OSError):
            _aside[kernel] = subprocess.Popen([sys.executable, "-c", program, *map(str, sys.path)], **quiet)
            atexit.register(_aside[kernel].kill)


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function that Python calls: `@kernel`, or `@kernel(fastmath=True)`. It releases the GIL."""
    if function is None:
        return functools.partial(kernel, **options)
    jit = functools.partial(
        numba.njit,
        function,
        nogil=True,
        error_model="numpy",
        no_cfunc_wrapper=True,
        pipeline_class=KernelCompiler,
        **options,
    )
    if numba.config.DISABLE_JIT:
        return function
    _kernels.add(dispatcher := cached(jit))
    if dispatcher.stats.cache_path:
        dispatcher._cache.load_overload = functools.partial(load_cached, dispatcher._cache)
    return dispatcher


def step(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function that only kernels call and that allocates nothing.

    It is built without reference counting, which would otherwise cost two atomic operations per array per call.
    """
    if function is None:
        return functools.partial(step, **options)
    return numba.njit(
        _nrt=False,
        pipeline_class=StepCompiler,
        error_model="numpy",
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        **options,
    )(function)
