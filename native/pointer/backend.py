"""What the network asks of a device. `cpu.backend` and `cuda.backend` are the two modules that provide it.

Each operation works on the first `count` rows, and a row's result never depends on the other rows.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np

DeviceArray = Any

# Every width is padded to a multiple of this, so that no kernel needs a remainder loop.
ALIGNMENT = 16
# The logit of a word that is only padding: its exponential is zero, yet differences of it are not NaN.
NEVER = np.float32(-1e30)


class Window(NamedTuple):
    """The part of a two-dimensional array that starts at a row and a column."""

    array: DeviceArray
    row: int = 0
    column: int = 0


class Memory(NamedTuple):
    """The encoded sentences. Sentence s has the rows from `starts[s]` to `starts[s + 1]` of the next two."""

    starts: DeviceArray
    features: DeviceArray
    outputs: DeviceArray


class Candidates(NamedTuple):
    """The words that each hypothesis may go on with: its sentence's menu, then the vocabulary's best.

    `ids` and `values` are [row, candidate], and an id of -1 is a gap. `log_totals` is the softmax's denominator.
    """

    ids: DeviceArray
    values: DeviceArray
    log_totals: DeviceArray


class Backend(Protocol):
    # How many more words than it is asked for `project` must be given room to return.
    SPARE_CANDIDATES: int

    def batch_rows(self, words: int) -> int:
        """How many hypotheses to work on at once, when projecting onto so many words."""

    def empty(self, shape: tuple[int, ...], dtype: type) -> DeviceArray: ...

    def upload(self, array: np.ndarray) -> DeviceArray: ...

    def download(self, array: DeviceArray, count: int) -> np.ndarray: ...

    def pack_affine(self, weight: np.ndarray, bias: np.ndarray) -> Any:
        """`weight` is [out, in]."""

    def pack_lstm(self, weight: np.ndarray, bias: np.ndarray) -> Any:
        """`weight` is [gate, unit, input then h], with the gates in the order i, f, g, o."""

    def pack_projection(self, weight: np.ndarray, bias: np.ndarray, shortlist: int) -> Any:
        """Only the first `shortlist` words will be searched and summed over."""

    def projection_space(self, layer: Any, rows: int) -> Any:
        """Working memory for `project`."""

    def gather(self, count: int, width: int, indices: DeviceArray, source: Window, target: Window) -> None:
        """Row r of the target becomes row `indices[r]` of the source, or zeros if that is negative."""

    def affine(self, count: int, layer: Any, source: Window, target: Window, floor: float) -> None:
        """max(weight · source + bias, floor)."""

    def lstm(self, count: int, layer: Any, source: Window, target: Window) -> None:
        """From [input, h, c] to the next [h, c]."""

    def attend(
        self,
        count: int,
        owners: DeviceArray,
        memory: Memory,
        weights: DeviceArray,
        state: DeviceArray,
        columns: tuple[int, int, int],
        accumulate: bool,
        attention: DeviceArray,
    ) -> None:
        """Fill in the attention over sentence `owners[r]` and the context; if `accumulate`, add to the coverage.

        `weights` is [energy, coverage]; `columns` says where the state has its query, coverage and context.
        """

    def project(
        self,
        count: int,
        layer: Any,
        space: Any,
        source: Window,
        owners: DeviceArray,
        menus: DeviceArray,
        out: Candidates,
    ) -> None:
        """The logits of the words on `menus[owners[r]]`, then of the shortlist's best words."""

    def mix(self, count: int, *arguments: Any) -> None:
        """`mixture.mix_row` for each row."""


def padded(array: np.ndarray, multiple: int, axis: int = 0, value: float | np.floating = 0.0) -> np.ndarray:
    """The array with one axis filled up to a multiple."""
    widths = [(0, 0)] * array.ndim
    widths[axis] = (0, -array.shape[axis] % multiple)
    return np.pad(array, widths, constant_values=value) if widths[axis][1] else array
