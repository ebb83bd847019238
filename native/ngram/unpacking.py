"""Reading the bit-packed records of KenLM's tries."""

import numpy as np

from native.jit import kernel
from native.ngram.bits import load_eight


@kernel
def unpack_field(packed: np.ndarray, record_bits: int, first_bit: int, bits: int, values: np.ndarray) -> None:
    """One field, of at most 57 bits, from each record. `packed` has eight spare bytes after the last."""
    mask = (1 << bits) - 1
    for record in range(len(values)):
        bit = record * record_bits + first_bit
        values[record] = np.int64(load_eight(packed, bit >> 3) >> np.uint64(bit & 7)) & mask
