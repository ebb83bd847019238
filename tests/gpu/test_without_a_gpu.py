"""The kernels in numba's simulator, and as far as machine code."""

import importlib.resources
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from native.pointer.layers import Layers
from native.pointer.network import ForwardPass
from reducer.model.large import LargeNetwork, pack, vectors_of
from tests.gpu.machine import not_simulated
from tests.gpu.samples import random_large
from tests.pointer.samples import TINY, random_model

pytestmark = not_simulated


def test_in_the_simulator():
    """It can only be chosen before numba is imported, so this folder is run again in a process of its own."""
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", Path(__file__).parent]
    run = subprocess.run(command, env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
    assert int(re.search(r"(\d+) passed", run.stdout)[1]) > 25, run.stdout


class OnHost(np.ndarray):
    def copy_to_host(self, target=None):
        return self


@pytest.fixture(scope="module")
def compiled():
    """Each kernel's PTX for an H100, for the arguments that it is given."""
    from numba import cuda, typeof

    from native.cuda.transformer import Transformer
    from native.pointer.cuda import backend

    def note_launch(kernel, configuration):
        return lambda *arguments: launched.add((kernel, tuple(map(typeof, arguments))))

    launched, first = set(), np.zeros(1, np.int32)
    with pytest.MonkeyPatch.context() as patch:
        # Without a device, numba has nothing to ask for a device function's compute capability.
        patch.setattr(cuda.dispatcher, "get_current_device", lambda: SimpleNamespace(compute_capability=(9, 0)))
        patch.setattr(cuda.dispatcher.CUDADispatcher, "__getitem__", note_launch)
        patch.setattr(cuda, "device_array", lambda shape, dtype: np.empty(shape, dtype).view(OnHost))
        patch.setattr(cuda, "to_device", np.array)
        patch.setattr(backend, "batch_rows", lambda words: 1)
        layers, weights = (
            Layers(backend, random_model().weights, TINY.rows, None),
            LargeNetwork(random_large([]).network, 0, 1).weights,
        )
        ForwardPass(layers, [[4, 5]], 2, True).best_words(first, first, first)
        vectors_of(Transformer(weights), pack([[[0], [2]]]), weights)
        assert len(launched) == len(dict(launched)) == 14, "a kernel is missing, or would be compiled twice"
        return {
            kernel.__name__: cuda.compile_ptx(
                kernel.py_func, signature, cc=(9, 0), launch_bounds=kernel.targetoptions.get("launch_bounds")
            )[0]
            for kernel, signature in launched
        }


def test_float64_is_used_only_where_the_cpu_has_it_once_a_row(compiled):
    assert {name for name, ptx in compiled.items() if ".f64" in ptx} == {"_round", "_normalise"}


def test_the_large_network_has_no_approximate_instruction(compiled):
    for name in "_embed", "_round", "_multiply", "_attend", "_normalise", "_average", "affine", "_read":
        assert not re.search(r"\.approx|\.full|\.ftz", compiled[name]), name


def test_the_products_keep_their_sums_in_registers(compiled, tmp_path):
    assert compiled["_multiply"].count("mma.sync") == 32 and compiled["project"].count("fma.rn.f32") >= 512
    assembler = importlib.resources.files(pytest.importorskip("nvidia.cuda_nvcc")) / "bin" / "ptxas"
    for name in "_multiply", "_attend", "project":
        (tmp_path / "kernel.ptx").write_text(compiled[name])
        command = [str(assembler), "-v", "-arch=sm_90a", "kernel.ptx"]
        report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
        assert int(re.search(r"(\d+) bytes stack frame", report)[1]) <= 64, report
