"""What a training run may use: threads, memory and a folder for its files."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from lm.base.threads import Item, Outcome, map_in_order
from lm.errors import InputError
from lm.lexicon import Lexicon
from lm.training.spool import Spool, Table

# Called with the name of a stage, the work done in it, and its whole work (None if unknown).
Progress = Callable[[str, int, int | None], None]

_MB = 1 << 20
_PROGRAM_BYTES = 200 * _MB  # Python, the compiler, the kernels and the text being read
_LEAST_WORKING_BYTES = 56 * _MB
_THREAD_BYTES = 16 * _MB  # under a cap, a thread beyond the second is used only if each gets this much
_MOST_TASK_BYTES = 72 * _MB  # larger runs fall out of the cache, and are no faster
_BYTES_PER_BLOCK_ROW = 256
_MOST_BLOCK_ROWS = 1 << 18
_SIZE = re.compile(r"(\d{1,12}(?:\.\d+)?) *([KMGT])(?:i?B)?", re.IGNORECASE)


@dataclass(frozen=True)
class Plan:
    """How the memory is shared out."""

    threads: int
    run_words: int  # of text, sorted at a time
    block_rows: int  # of a table, in one task
    window_rows: int  # of back-off weights, held at a time
    spare_bytes: int | None = None  # for what must be held whole; None is no limit
    limit_bytes: int = 0

    @classmethod
    def within(cls, memory: int | str | None, order: int, threads: int, source_bytes: int = 0) -> Self:
        """Give half of what the program and the text's source leave to tasks, and half to the vocabulary."""
        # Besides a task on each thread, one is being made, one is waiting and one is being written.
        waiting = 3
        if memory is None:
            limit, spare, task_bytes = 0, None, _MOST_TASK_BYTES
        else:
            limit, fixed = _parse_size(memory), _PROGRAM_BYTES + source_bytes
            if limit < (least := fixed + _LEAST_WORKING_BYTES):
                raise InputError(f"--memory {memory}: the least that this run can keep to is {_in_megabytes(least)}")
            spare = (limit - fixed) // 2
            threads = min(threads, max(spare // _THREAD_BYTES - waiting, 2))
            task_bytes = min(spare // (threads + waiting), _MOST_TASK_BYTES)
        return cls(
            threads=threads,
            run_words=task_bytes // (24 + 8 * order),
            block_rows=min(task_bytes // _BYTES_PER_BLOCK_ROW, _MOST_BLOCK_ROWS),
            window_rows=task_bytes,  # four bytes each, and no task runs meanwhile
            spare_bytes=spare,
            limit_bytes=limit,
        )

    def check_room(self, lexicon: Lexicon, model_bytes: int = 0) -> None:
        """Refuse to pass the limit for the vocabulary, its arrays in each thread, and a model built in memory."""
        needed = lexicon.nbytes + len(lexicon) * (48 + 8 * self.threads) + model_bytes
        if self.spare_bytes is not None and needed > self.spare_bytes:
            what = "the mapped form" if model_bytes else f"a vocabulary of {len(lexicon):,} words or more"
            enough = _in_megabytes(self.limit_bytes + 2 * (needed - self.spare_bytes) + 1)
            advice = ", prune, or write ARPA" if model_bytes else ""
            raise InputError(f"--memory is too small for {what}; give at least {enough}{advice}")


class Workspace(ExitStack):
    """What the stages of a run share. It runs tasks by a plan, and closes every file that it made."""

    def __init__(self, plan: Plan, folder: Path, progress: Progress | None = None) -> None:
        super().__init__()
        self.plan = plan
        self.lexicon = Lexicon.of_reserved_words()
        self.report: Progress = progress or (lambda stage, done, total: None)
        self._folder = folder

    def table(self, order: int) -> Table:
        table = Table(self._folder, order)
        self.callback(table.close)
        return table

    def column(self) -> Spool:
        column = Spool(self._folder, np.float32)
        self.callback(column.close)
        return column

    def map(self, task: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        outcomes = map_in_order(task, items, self.plan.threads)
        self.callback(outcomes.close)  # so that an error elsewhere waits for the tasks before their files close
        return outcomes

    def reporting(self, stage: str, spans: Iterable[tuple[int, int]], total: int) -> Iterator[tuple[int, int]]:
        for span in spans:
            yield span
            self.report(stage, span[1], total)


def _parse_size(size: int | str) -> int:
    if isinstance(size, int):
        return size
    if match := _SIZE.fullmatch(size.strip()):
        return int(float(match[1]) * 1024 ** (1 + "KMGT".index(match[2].upper())))
    raise InputError(f"--memory {size}: expected a size with its unit, such as 500M or 4G")


def _in_megabytes(size: int) -> str:
    return f"{math.ceil(size / _MB)}M"
