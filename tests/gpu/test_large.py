"""The large network's kernels give the CPU's very bits."""

import numpy as np
import pytest

from native.network import transformer
from reducer import Reducer
from reducer.model.large import LargeNetwork, pack, vectors_of
from reducer.model.saved import LargeModel
from tests.gpu.machine import SIMULATED, needs_cuda, needs_gpu
from tests.gpu.samples import random_large, read

pytestmark = needs_cuda


def test_a_product_of_bytes_is_exact_at_its_real_block_size(full_size_blocks):
    from native.cuda import packing, products

    random, count, depth, width = np.random.default_rng(0), 45, 128, 192
    rows, weights = (
        random.integers(0, 256, (count, depth), np.uint8),
        random.integers(-128, 128, (width, depth), np.int8),
    )
    rows[0], weights[0] = 255, -128
    panels = weights.view(np.int32).reshape(-1, 64, depth // 4).transpose(0, 2, 1)
    ranges, outputs = np.float32([[1, 0]] * count), np.float32([[1], [0], [0]]).repeat(width, 1)
    target = packing.upload(np.full((count + 1, width), -1, np.float32))
    products.multiply(count, *map(packing.upload, (rows, ranges, panels, outputs)), target, transformer.PLAIN)
    np.testing.assert_array_equal(target.copy_to_host(), [*rows.astype(int) @ weights.T.astype(int), [-1] * width])


def test_each_step_equals_the_cpus_and_has_no_race(race_checks, monkeypatch):
    from native.cuda import transformer as on_gpu

    def noting(layers, arrays, *operations, encode=transformer.encode):
        def noted(operation, target):
            def run(*arguments):
                operation(*arguments)
                rows = target(*arguments)[: len(group.ids)]
                steps[-1].append(rows.copy_to_host() if hasattr(rows, "copy_to_host") else rows.copy())

            return run

        steps.append([])
        targets = lambda *given: given[2], lambda: arrays[2], lambda states, norm: states
        encode(layers, arrays, *map(noted, operations, targets))

    weights, steps = LargeNetwork(random_large("abcdef", width=64 if SIMULATED else 768).network, 0.1, 1.0).weights, []
    group = pack([[[0], [4, 5, 6], [2]], [[0], [4, 5, 6, 7, 8, 9, 4, 5], [7] * 7, [9], [2]]])
    for module in transformer, on_gpu:
        monkeypatch.setattr(module, "encode", noting)
        vectors = vectors_of(module.Transformer(weights), group, weights)
        steps[-1] += vectors
    names = ["mixed", "attended", "merged", "normalised", "widened", "narrowed", "normalised again", *vectors._fields]
    for name, expected, found in zip(names, *steps, strict=True):
        assert np.isfinite(expected).all() and expected.std() > 0
        np.testing.assert_array_equal(found, expected, name)


def test_a_sentence_does_not_depend_on_how_its_batch_is_divided(monkeypatch):
    monkeypatch.setattr("native.cuda.transformer.Transformer.MOST_SUBWORDS", 512 + 8)
    arrays, texts = random_large(["Mưa", "to", "rất"]).network, ["Mưa to.", "Mưa rất to", "Mưa"]
    cpu, gpu = (read(LargeNetwork(arrays, 0.1, 1.0, device), texts) for device in ("cpu", "cuda"))
    assert all(map(np.array_equal, cpu, gpu))


@pytest.mark.parametrize("effort", ["best", "auto"])
def test_results_are_the_cpus(effort, monkeypatch):
    from reducer.model.devices import gpu_in_use

    text = "Mẹ tôi đã mua rất nhiều cá"
    monkeypatch.setattr(LargeModel, "load", lambda: random_large(text.split()))
    cpu, gpu = (Reducer.load(effort=effort, device=device) for device in ("cpu", "cuda"))
    assert gpu.reduce(text, max_words=3, max_risk=0) == cpu.reduce(text, max_words=3, max_risk=0)
    assert gpu_in_use()


@needs_gpu
def test_long_sentences_and_many_at_the_real_size(sentences):
    texts = [*sentences[:150], " ".join(" ".join(sentences[:8]).replace(".", "").split())]
    arrays = random_large({*" ".join(texts).split()}, 768, 3072, 9, 96).network
    cpu, gpu = read(LargeNetwork(arrays, 0.1, 1.0), texts), read(LargeNetwork(arrays, 0.1, 1.0, "cuda"), texts * 20)
    np.testing.assert_array_equal(gpu.ends, np.tile(cpu.ends, (20, 1)))
    np.testing.assert_array_equal(gpu.keep, np.tile(cpu.keep, 20))
