"""The network's forward pass over a batch, written once for both back ends. All its state stays on the device."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from native.jit import kernel
from native.pointer.backend import ALIGNMENT, NEVER, Candidates, DeviceArray, Memory, Window
from native.pointer.ids import STOP, UNKNOWN
from native.pointer.layers import Layers

ArrayOrList = np.ndarray | list[int]


class Columns(NamedTuple):
    """Where each part starts in a hypothesis's row of state. The order makes every layer's input one stretch."""

    word: int
    context: int
    h: int
    c: int
    x: int
    previous_h: int
    previous_c: int
    query: int
    readout: int
    switch: int
    coverage: int


class ForwardPass:
    """Encodes `sources` (extended ids, longest first, none empty), then decodes up to `beam` hypotheses for each.

    In a step, row r goes on from row `parents[r]` of the step before, in sentence `owners[r]`, with the id `words[r]`.
    A sentence's menu has each of its distinct words in the column of its first position, and STOP in the last
    column; `slots[sentence, position]` is that word's column, or -1 past the end.
    """

    def __init__(self, layers: Layers, sources: Sequence[ArrayOrList], beam: int, upstream_coverage: bool) -> None:
        self._layers = layers
        self._backend = backend = layers.backend
        count, longest = len(sources), len(sources[0])
        hidden, embedding = layers.hidden_size, layers.embedding_size
        widths = embedding, 2 * hidden, hidden, hidden, embedding, hidden, hidden, 2 * hidden, hidden, ALIGNMENT
        self._at = Columns(*accumulate(widths, initial=0))

        rows = count * beam
        state_shape = rows, self._at.coverage + longest + -longest % ALIGNMENT
        self._state, self._previous = backend.empty(state_shape, np.float32), backend.empty(state_shape, np.float32)
        self._attention = backend.empty((rows, longest), np.float32)
        table = rows, longest + 1 + 2 * beam + backend.SPARE_CANDIDATES
        self._candidates = Candidates(
            backend.empty(table, np.int32), backend.empty(table, np.float32), backend.empty((rows,), np.float32)
        )
        self._best = backend.empty((rows, 2 * beam), np.int32), backend.empty((rows, 2 * beam), np.float32)
        self._space = backend.projection_space(layers.projection, rows)
        self._nowhere = self._indices(np.full(count, -1))

        self._starts = np.cumsum([0, *map(len, sources)], dtype=np.int32)
        ids = np.concatenate(sources, dtype=np.int32)
        menus, self.slots = _build_menus(ids, self._starts, longest)
        self._menus, self._slots = backend.upload(menus), backend.upload(self.slots)
        self._memory = self._encode(ids)
        backend.gather(count, longest, self._nowhere, Window(self._previous), self._part(self._at.coverage))
        # Upstream decodes with attention from the encoder's final state in place of that of the first step.
        self._first_step_covers = not (upstream_coverage and layers.has_coverage)
        if not self._first_step_covers:
            self._attend(count, self._indices(np.arange(count)), accumulate=True)
        self._is_first_step = True

    def best_words(self, owners: np.ndarray, parents: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Take a step. Returns each row's 2 * beam likeliest ids, best first, and their log probabilities."""
        self._step(owners, parents, words, self._best[0].shape[1])
        ids, values = (self._backend.download(array, len(owners)) for array in self._best)
        return ids, values

    def source_words(self, owners: np.ndarray, parents: np.ndarray, words: np.ndarray) -> np.ndarray:
        """Take a step. Returns the log probabilities of each row's menu."""
        self._step(owners, parents, words, 0)
        return self._backend.download(self._candidates.values, len(owners))

    def _step(self, owners: np.ndarray, parents: np.ndarray, words: np.ndarray, wanted: int) -> None:
        layers, backend, at, part, count = self._layers, self._backend, self._at, self._part, len(owners)
        owner, parent = self._indices(owners), self._indices(parents)
        self._state, self._previous = self._previous, self._state
        self._embed(words, part(at.word))
        for rows, width, source, target in (
            (self._nowhere if self._is_first_step else parent, 2 * layers.hidden_size, at.context, at.context),
            (parent, 2 * layers.hidden_size, at.h, at.previous_h),
            (parent, self._attention.shape[1], at.coverage, at.coverage),
        ):
            backend.gather(count, width, rows, Window(self._previous, 0, source), part(target))

        self._affine(count, layers.feed, part(at.word), part(at.x))
        backend.lstm(count, layers.decoder, part(at.x), part(at.h))
        self._attend(count, owner, accumulate=self._first_step_covers or not self._is_first_step)
        self._affine(count, layers.readout, part(at.context), part(at.readout))
        self._affine(count, layers.switch, part(at.context), part(at.switch))
        backend.project(count, layers.projection, self._space, part(at.readout), owner, self._menus, self._candidates)
        copying = owner, self._slots, self._attention, self._state, at.switch
        backend.mix(count, *copying, layers.shortlist, *self._candidates, wanted, *self._best)
        self._is_first_step = False

    def _encode(self, ids: np.ndarray) -> Memory:
        """Also leaves each sentence's first h and c in its row of the state."""
        layers, backend = self._layers, self._backend
        hidden, embedding = layers.hidden_size, layers.embedding_size
        lengths = np.diff(self._starts)
        count, tokens = len(lengths), len(ids)
        owners = np.repeat(np.arange(count), lengths)
        positions = np.arange(tokens) - self._starts[owners]
        # The tape has a block of [word, h, c] rows for each time, which holds the sentences that have not yet ended.
        active = np.bincount(positions)
        blocks = np.cumsum([0, count, *active])
        tape = backend.empty((tokens + count, embedding + 2 * hidden), np.float32)
        outputs = backend.empty((tokens, 2 * hidden), np.float32)
        finals = backend.empty((count, 4 * hidden), np.float32)
        last_rows = self._indices(blocks[lengths] + np.arange(count))
        h, c = Window(tape, 0, embedding), Window(tape, 0, embedding + hidden)

        for side, times in enumerate((positions, lengths[owners] - 1 - positions)):
            words = np.zeros(tokens + count, np.int32)
            words[blocks[times] + owners] = ids
            self._embed(words, Window(tape))
            backend.gather(count, 2 * hidden, self._nowhere, Window(finals), h)
            for rows, now, following in zip(active.tolist(), blocks.tolist(), blocks[1:].tolist(), strict=False):
                backend.lstm(rows, layers.encoders[side], Window(tape, now), Window(tape, following, embedding))
            produced = self._indices(blocks[times + 1] + owners)
            backend.gather(tokens, hidden, produced, h, Window(outputs, 0, side * hidden))
            backend.gather(count, hidden, last_rows, h, Window(finals, 0, side * hidden))
            backend.gather(count, hidden, last_rows, c, Window(finals, 0, (2 + side) * hidden))

        backend.affine(count, layers.reduce_h, Window(finals), self._part(self._at.h), 0.0)
        backend.affine(count, layers.reduce_c, Window(finals, 0, 2 * hidden), self._part(self._at.c), 0.0)
        features = backend.empty((tokens, 2 * hidden), np.float32)
        self._affine(tokens, layers.features, Window(outputs), Window(features))
        return Memory(backend.upload(self._starts), features, outputs)

    def _attend(self, count: int, owners: DeviceArray, *, accumulate: bool) -> None:
        layers, at = self._layers, self._at
        self._affine(count, layers.query, self._part(at.h), self._part(at.query))
        columns = at.query, at.coverage, at.context
        self._backend.attend(
            count, owners, self._memory, layers.attention, self._state, columns, accumulate, self._attention
        )

    def _embed(self, ids: np.ndarray, target: Window) -> None:
        layers = self._layers
        rows = self._indices(np.where(ids < layers.words, ids, UNKNOWN))
        self._backend.gather(len(ids), layers.embedding_size, rows, Window(layers.embedding), target)

    def _affine(self, count: int, layer: object, source: Window, target: Window) -> None:
        self._backend.affine(count, layer, source, target, float(NEVER))

    def _part(self, column: int) -> Window:
        return Window(self._state, 0, column)

    def _indices(self, values: np.ndarray) -> DeviceArray:
        return self._backend.upload(values.astype(np.int32, copy=False))


@kernel
def _fill_menus(ids: np.ndarray, starts: np.ndarray, seen: np.ndarray, menus: np.ndarray, slots: np.ndarray) -> None:
    last = menus.shape[1] - 1
    for sentence in range(len(menus)):
        start = starts[sentence]
        menus[sentence, last] = STOP
        for token in range(start, starts[sentence + 1]):
            word = ids[token]
            if seen[word] < start:
                seen[word] = token
            slot = last if word == STOP else seen[word] - start
            menus[sentence, slot] = word
            slots[sentence, token - start] = slot


def _build_menus(ids: np.ndarray, starts: np.ndarray, longest: int) -> tuple[np.ndarray, np.ndarray]:
    menus, slots = np.full((2, len(starts) - 1, longest + 1), -1, np.int32)
    _fill_menus(ids, starts, np.full(ids.max() + 1, -1, np.int32), menus, slots)
    return menus, slots
