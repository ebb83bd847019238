"""Where batches are run: on threads, in processes, or on a Dask cluster. Order is always kept."""

import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import TypeVar

from lm.base.threads import core_limit, in_order
from lm.errors import InputError
from reducer.extras import require

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

CONNECT_SECONDS = 10
_AHEAD = 3  # batches under way for each worker
_MOST_ON_WINDOWS = 61  # ProcessPoolExecutor refuses more

log = logging.getLogger(__name__)


def on_threads(work: Callable[[Item], Outcome], items: Iterable[Item | None], count: int) -> Iterator[Outcome]:
    pool = ThreadPoolExecutor(count)
    try:
        yield from in_order(lambda item: pool.submit(work, item), items, lambda: _AHEAD * count)
    finally:
        pool.shutdown(cancel_futures=True)


def in_processes(work: Callable[[Item], Outcome], items: Iterable[Item | None], count: int) -> Iterator[Outcome]:
    """Forked workers start at once and share the loaded model's memory, but only Linux forks safely."""
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(count, context, initializer=_start_worker)
    try:
        yield from in_order(lambda item: pool.submit(work, item), items, lambda: _AHEAD * count)
    except BrokenProcessPool as error:
        raise ChildProcessError("a worker was killed, perhaps for lack of memory; try fewer --jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


def on_cluster(work: Callable[[Item], Outcome], items: Iterable[Item | None], address: str) -> Iterator[Outcome]:
    """Each batch travels inside its task, so the scheduler can give it to another worker if one is lost."""
    require("distributed", "cluster", "--scheduler")
    from distributed import Client, KilledWorker

    for name in "distributed", "distributed.client":  # they log tracebacks for what is reported below in a line
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address}: no Dask scheduler answers ({error})") from error
    with client:
        try:
            if not client.nthreads():
                log.warning("%s has no workers yet; waiting for one", address)
            yield from in_order(
                lambda item: client.submit(work, item, pure=False),
                items,
                lambda: _AHEAD * sum(client.nthreads().values()),
            )
        except KilledWorker as error:
            raise ChildProcessError(f"{address}: several workers died on one batch; give them more memory") from error
        except (CancelledError, OSError, RuntimeError) as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise ConnectionError(f"{address}: the connection to the scheduler was lost") from error


def _start_worker() -> None:
    import numpy  # noqa: F401  (its BLAS must be loaded to be limited)
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    core_limit.set(1)
    gc.freeze()  # a collection would touch, and so copy, every page shared with the parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    import multiprocessing

    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
