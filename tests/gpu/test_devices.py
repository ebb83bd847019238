"""Choosing a device, and leaving a GPU that fails."""

import multiprocessing
import subprocess
import sys

import numpy as np
import pytest

from lm.errors import InputError
from reducer import Reducer
from reducer.model import devices
from reducer.model.large import LargeNetwork
from reducer.pointer.decoding import Decoder
from tests.gpu.machine import needs_cuda, not_simulated
from tests.gpu.samples import random_large, read
from tests.pointer.samples import random_model


def pointer_on(device):
    decoder = Decoder(random_model(), device)
    return lambda: [each.ids for each in decoder.decode(["w5 a"], beam=1, min_steps=1, max_steps=1)]


def large_on(device):
    network = LargeNetwork(random_large(["Mưa"]).network, 0.1, 1.0, device)
    return lambda: read(network, ["Mưa"]).ends.tolist()


def fail(error):
    def failing(*arguments):
        raise error

    return failing


def spoil_weights(patch):
    from numba import cuda

    patch.setattr(
        cuda, "to_device", lambda array, send=cuda.to_device: send(array * 1.1 if array.dtype == np.float32 else array)
    )


def break_kernels(patch):
    from native.cuda import dense

    patch.setattr(type(dense.affine), "__getitem__", fail(RuntimeError("libNVVM cannot be found\nand more")))


FAULTS = {
    "is not the CPU's": spoil_weights,
    "libNVVM cannot be found": break_kernels,
    "MemoryError": lambda patch: patch.setattr("numba.cuda.device_array", fail(MemoryError())),
    "the driver is gone": lambda patch: patch.setattr("numba.cuda.to_device", fail(OSError("the driver is gone"))),
}
each_network = pytest.mark.parametrize("network_on", [pointer_on, large_on])


@pytest.fixture
def eager(monkeypatch):
    """Any work at all is worth a GPU."""
    monkeypatch.setattr(devices, "WORTH_STARTING", 0)
    monkeypatch.setattr(devices, "WORTH_LAUNCHING", 0)
    monkeypatch.setattr(devices, "_on_gpu", set())


@needs_cuda
@each_network
@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_gpu_gets_one_line(network_on, cause, eager, monkeypatch, caplog):
    FAULTS[cause](monkeypatch)
    run = network_on("auto")
    assert run() == run() == network_on("cpu")()
    (notice,) = [record.getMessage() for record in caplog.records if "GPU" in record.getMessage()]
    assert cause in notice and "\n" not in notice and not devices.gpu_in_use()
    with pytest.raises(InputError, match=rf"\A--device cuda: .*{cause}.*--device cpu\Z"):
        network_on("cuda")()


@needs_cuda
@each_network
def test_auto_moves_to_a_sound_gpu_and_back_if_it_fails_later(network_on, eager, monkeypatch, caplog):
    run, expected = network_on("auto"), network_on("cpu")()
    assert run() == expected and devices.gpu_in_use() and "GPU" not in caplog.text
    break_kernels(monkeypatch)
    assert run() == expected and not devices.gpu_in_use() and "GPU" in caplog.text


def test_auto_waits_for_enough_work_in_large_enough_calls(monkeypatch):
    monkeypatch.setattr(devices, "has_gpu", lambda: True)
    placed = devices.Placed("auto", str, lambda cpu, gpu: True)
    assert {placed.run(str, 0.05) for _ in range(1000)} == {"cpu"}
    assert [placed.run(str, seconds) for seconds in (2, 2, 0.05, 1)] == ["cpu", "cuda", "cpu", "cuda"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_forked_process_stays_on_the_cpu(monkeypatch):
    monkeypatch.setattr(devices, "has_gpu", lambda: True)
    placed = devices.Placed("auto", str, lambda cpu, gpu: True)
    assert placed.run(str, 10) == "cuda"
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(placed.run(str, 10) != "cpu"))
    child.start()
    child.join()
    assert child.exitcode == 0


@not_simulated
def test_one_sentence_does_not_import_cuda(tmp_path):
    random_model().save(tmp_path)
    program = f"""
import sys
from reducer import Reducer
for how in {{"effort": "best"}}, {{"method": "pointer", "model": {str(tmp_path)!r}}}:
    Reducer.load(**how).reduce("Mẹ tôi đã mua rất nhiều cá ở chợ.", max_words=5)
assert not {{"numba.cuda", "native.cuda", "torch"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@each_network
def test_without_a_gpu_auto_says_nothing_and_cuda_says_what_is_missing(network_on, eager, monkeypatch, caplog):
    monkeypatch.setattr(devices, "has_gpu", lambda: False)
    assert network_on("auto")() == network_on("cpu")() and "GPU" not in caplog.text
    with pytest.raises(InputError, match="no NVIDIA GPU"):
        network_on("cuda")
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(InputError, match="the extra `cuda`"):
        network_on("cuda")


@pytest.mark.parametrize("how", [{"effort": "fast"}, {"method": "paper"}])
def test_cuda_is_refused_where_nothing_would_run_on_it(how):
    with pytest.raises(InputError, match="has neither"):
        Reducer.load(device="cuda", **how)
