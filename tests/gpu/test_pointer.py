"""The pointer network's CUDA back end, on a GPU or in numba's simulator."""

import numpy as np
import pytest

from native.pointer.backend import Candidates, Memory, Window
from native.pointer.cpu import backend as cpu
from native.pointer.layers import Layers
from native.pointer.network import ForwardPass
from reducer.pointer.decoding import Decoder
from reducer.pointer.devices import choose_backend
from reducer.pointer.model import Architecture
from tests.gpu.machine import SIMULATED, needs_cuda, needs_gpu, only_simulated
from tests.pointer.reference import assert_decodes_plainly, assert_matches_fixture, fixture_models
from tests.pointer.samples import TINY, random_lines, random_model

backend, cuda = choose_backend("cuda"), pytest.importorskip("numba.cuda")


@needs_cuda
@pytest.mark.parametrize(("pointer", "rule"), [(True, "upstream"), (False, "training")])
def test_decodes_like_the_plain_twin(pointer, rule):
    model = random_model(TINY._replace(pointer=pointer), stop_bias=2.0)
    assert_decodes_plainly(model, ["w5 a w5 b", "a"], "cuda", beam=2, min_steps=1, max_steps=3, coverage_rule=rule)


@needs_cuda
def test_a_shortlisted_step_agrees_with_the_cpu_and_has_no_race(race_checks):
    model, rows = random_model(TINY._replace(rows=70)), np.arange(2, dtype=np.int32)
    steps = []
    for device in cpu, backend:
        network = ForwardPass(Layers(device, model.weights, 70, shortlist=50), [[60, 5, 70, 5, 3], [7]], 1, True)
        values = network.source_words(rows, rows, rows)
        steps.append([*values[0, [0, 1, 2, 5]], *values[1, [0, 5]]])
    np.testing.assert_allclose(*steps, atol=1e-4)


@only_simulated
def test_the_race_checks_can_fail(race_checks):
    @cuda.jit
    def racy(array):
        array[0] = cuda.threadIdx.x

    with pytest.raises(AssertionError, match="data race"):
        racy[1, 2](backend.empty((1,), np.int32))


@needs_cuda
def test_each_kernel_agrees_with_the_cpu_at_its_real_block_size(full_size_blocks):
    def run(device):
        random = np.random.default_rng(0)

        def numbers(*shape):
            return random.normal(size=shape).astype(np.float32)

        def indices(*values):
            return device.upload(np.array(values, np.int32))

        rows = 70  # past the middle of a tile, so that both of a thread's runs of rows count
        source, target = device.upload(numbers(rows, 64)), device.upload(numbers(rows, 96))
        device.affine(rows, device.pack_affine(numbers(32, 16), numbers(32)), Window(source), Window(target), 0.0)
        lstm = device.pack_lstm(numbers(4, 32, 16), numbers(4, 32))
        device.lstm(rows, lstm, Window(source), Window(target, 0, 32))

        shares = device.upload(numbers(1, 19))
        memory = Memory(indices(0, 19), device.upload(numbers(19, 16)), device.upload(numbers(19, 16)))
        device.attend(1, indices(0), memory, device.upload(numbers(2, 16)), source, (0, 16, 48), True, shares)

        layer = device.pack_projection(numbers(200, 16), numbers(200), 200)
        table = rows, 2 + 3 + device.SPARE_CANDIDATES
        out = Candidates(*map(device.empty, (table, table, (rows,)), (np.int32, np.float32, np.float32)))
        space = device.projection_space(layer, rows)
        device.project(2, layer, space, Window(source), indices(0, 0), indices([199, 3]), out)
        ids, values, log_totals = (device.download(array, 2) for array in out)
        whole = [device.download(array, rows) for array in (source, target, shares)]
        return *whole, ids[:, :5], values[:, :5], log_totals

    for ours, expected in zip(run(backend), run(cpu), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-4)


@needs_cuda
def test_the_fixtures(shared, tmp_path):
    """A GPU decodes them all. The simulator takes seconds a step, so it gets one short row of each variant."""
    seen = set()
    for decoder, entry, rows in fixture_models(shared, tmp_path, "cuda"):
        variant = entry["pointer"], entry["coverage"]
        if SIMULATED:
            short = min(rows, key=lambda row: 2 * len(row["source"].split()) + 5 * len(row["output_ids"]))
            rows = [] if variant in seen else [short]
        seen.add(variant)
        assert_matches_fixture(decoder, rows)
    assert len(seen) == 4


@needs_gpu
def test_a_large_batch_on_the_gpu_equals_its_sentences_alone():
    model = random_model(Architecture(hidden=80, embedding=40, rows=9001), spread=0.15)
    decoder, lines = Decoder(model, "cuda"), random_lines(model, 3000, 50)
    assert list(decoder.decode(lines))[::100] == [next(decoder.decode([line])) for line in lines[::100]]
    assert_decodes_plainly(model, lines[:5], "cuda", max_steps=6)
