"""Every processor's way of multiplying bytes gives the exact sums."""

import os
import subprocess
import sys

import numpy as np
import pytest
from llvmlite import binding, ir
from numba import njit

from native.layers import instructions, tile


def check_tiles():
    multiply = njit(lambda rows, panel, out: tile.multiply_tile(rows, 0, len(rows), 0, panel, out))
    random, out = np.random.default_rng(0), np.zeros((tile.ROWS, tile.COLUMNS), np.float32)
    for count, depth in (6, 64), (1, 128), (4, 20):
        rows = random.integers(0, 256, (count, depth), np.uint8)
        weights = random.integers(-128, 128, (tile.COLUMNS, depth), np.int8)
        rows[0], weights[0], weights[1] = 255, -128, 127
        multiply(rows.view(np.uint32), weights.view(np.int32).T.copy(), out)
        assert (out[:count] == rows.astype(int) @ weights.T.astype(int)).all()


def test_this_processor():
    check_tiles()


@pytest.mark.parametrize("features", [[], ["avx2", "fma"], ["avx2", "fma", "avxvnni"]])
def test_lesser_processors(features):
    if not all(map(binding.get_host_cpu_features().get, features)):
        pytest.skip("this processor cannot run that code")
    settings = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ",".join(f"+{name}" for name in features)}
    assert subprocess.run([sys.executable, __file__], env=os.environ | settings).returncode == 0


def test_the_arm_path_with_a_plain_twin_of_its_instruction(monkeypatch):
    def udot(name, width, factor, builder, a, b, total):
        for shift in 0, 8, 16, 24:
            x, y = (builder.and_(builder.lshr(v, ir.Constant(v.type, shift)), ir.Constant(v.type, 255)) for v in (a, b))
            total = builder.add(total, builder.mul(x, y))
        return total

    monkeypatch.setattr(instructions, "_add_by_instruction", udot)
    monkeypatch.setattr(tile, "best_for_bytes", lambda *target: instructions.add_raised_products)
    check_tiles()


@pytest.mark.parametrize(
    ("triple", "processor", "has_udot"),
    [
        ("arm64-apple-darwin23", "apple-m1", True),
        ("aarch64-unknown-linux-gnu", "neoverse-n1", True),
        ("aarch64-unknown-linux-gnu", "cortex-a72", False),
        ("aarch64-unknown-linux-gnu", "generic", False),
    ],
)
def test_udot_is_chosen_only_where_the_processor_has_it(triple, processor, has_udot):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    assert (instructions.best_for_bytes(triple, processor, "+neon") is instructions.add_raised_products) == has_udot


if __name__ == "__main__":
    check_tiles()
