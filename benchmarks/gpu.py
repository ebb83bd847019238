"""Test and time everything that runs on a GPU. Run this first on a machine that has one.

    python benchmarks/gpu.py [PART ...]

It exits with 1 if a part fails, and still runs the others. With NUMBA_ENABLE_CUDASIM=1 it runs at toy size in numba's
simulator, which tests this script and times nothing real.
"""

import os
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

sys.path.insert(1, str(Path(__file__).resolve().parents[1]))  # so that the checkout need not be installed

import large
import numpy as np
import pointer
import torch

from reducer import Reducer
from reducer.model.devices import require_gpu
from reducer.model.large import LargeNetwork
from reducer.model.saved import BUNDLED_LARGE, LargeModel, Model
from reducer.pointer.decoding import Decoder
from reducer.pointer.model import Architecture
from reducer.pointer.training.running import train_pointer
from reducer.text.analysis import analyse
from reducer.training.distilling import distil, score_arcs
from reducer.training.examples import from_pairs
from reducer.training.loop import torch_device
from reducer.training.student import Student
from reducer.training.teacher import Teacher, teach
from tests.gpu.machine import SIMULATED
from tests.gpu.samples import random_large, write_records
from tests.training.samples import random_encoder

ROOT = Path(__file__).resolve().parents[1]
TARGET = 5000  # sentences a second, on an H100
TEXTS = ["Mẹ đã mua cá."] if SIMULATED else large.sample_sentences()
SIZES = (64, 64, 1) if SIMULATED else (768, 3072, 9)
ARCHITECTURE = Architecture(8, 8, 60) if SIMULATED else Architecture()
TORCH_DEVICE = torch_device("auto")


def timed(run: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return run(), time.perf_counter() - start


def report(name: str, speed: float, target: float | None = None) -> None:
    verdict = "" if target is None else f"  {'meets' if speed >= target else 'MISSES'} {target:,.0f}"
    print(f"{name:56}{speed:10,.1f} sentences/s{verdict}", flush=True)


def run_tests(scratch: Path) -> None:
    chosen = ["-k", "exact"] if SIMULATED else ["--ignore", "tests/gpu/test_without_a_gpu.py"]
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", "tests/gpu", *chosen]
    subprocess.run(command, cwd=ROOT, check=True, timeout=240)


def time_large(scratch: Path) -> None:
    folder = BUNDLED_LARGE
    if SIMULATED or not folder.exists():
        print("with random weights, in place of the bundled ones")
        random_large({*" ".join(TEXTS).split()}, *SIZES, head_width=16 if SIMULATED else 96).save(
            folder := scratch / "large"
        )
    prelude = f"from reducer.model.saved import LargeModel as L; L.load = lambda m=L.load({str(folder)!r}): m\n"
    exec(prelude, {})
    many = TEXTS * (1 if SIMULATED else 40)

    for effort, length in ("best", {"ratio": 0.6}), ("auto", {"max_words": 12}):
        cpu, gpu = (partial(Reducer.load(effort=effort, device=each).reduce_many, **length) for each in ("cpu", "cuda"))
        expected, (found, seconds) = list(cpu(TEXTS)), timed(lambda gpu=gpu: list(gpu(TEXTS)))
        same = sum(ours == theirs for ours, theirs in zip(found, expected, strict=True))
        print(f"--effort {effort}: {same} of {len(TEXTS)} results are the CPU's; the first call took {seconds:.1f} s")
        assert same == len(TEXTS)
        report(f"reduce_many, effort {effort}, one thread", len(many) / timed(lambda gpu=gpu: list(gpu(many)))[1])

    network = LargeNetwork(LargeModel.load().network, 0, 1, "cuda")
    for batch in map(analyse, [TEXTS] * 2):  # the first warms it up
        seconds = timed(partial(network.read, batch, batch.bounds[:-1], batch.bounds[1:]))[1]
    report("the large network alone, from words to vectors", len(TEXTS) / seconds)

    corpus = many * (1 if SIMULATED else 4)
    (scratch / "corpus.txt").write_text("\n".join(corpus), encoding="utf-8")
    program = ("import tests.gpu.machine\n" if SIMULATED else "") + prelude + "import cli; cli.main()"
    for device in "cuda", "auto":
        files = [str(scratch / "corpus.txt"), "-o", str(scratch / f"{device}.txt")]
        command = [sys.executable, "-c", program, "--effort", "best", "--ratio", "0.6", "--lines", "--device", device]
        seconds = timed(partial(subprocess.run, command + files, cwd=ROOT, check=True, timeout=90))[1]
        report(f"reduce --effort best --device {device}, with start-up", len(corpus) / seconds, TARGET)
    assert (scratch / "cuda.txt").read_bytes() == (scratch / "auto.txt").read_bytes()


def time_pointer(scratch: Path) -> None:
    count, compared, batches = (1, 1, [1]) if SIMULATED else (32_768, 512, [128, 512, 2048])
    model = pointer.random_model(ARCHITECTURE)
    if SIMULATED:
        model = replace(model, settings=replace(model.settings, min_steps=2, max_steps=2, max_source=3))
    lines, decode = pointer.source_lines(model, count), Decoder(model, "cuda").decode
    expected = [(each.ids, each.score) for each in Decoder(model, "cpu").decode(lines[:compared])]
    pointer.compare(list(decode(lines[:compared])), expected, "the CPU's")

    in_torch = pointer.torch_decoder(model, TORCH_DEVICE)
    rates = {batch: pointer.rate(in_torch, lines[: 2 * batch], batch)[0] for batch in batches}
    for batch, speed in rates.items():
        report(f"torch, batches of {batch}", speed)
    speed, batched = pointer.rate(lambda some: list(decode(some)), lines, count)[0], max(rates.values())
    report(f"Decoder.decode, {speed / batched:.1f}x batched torch", speed, max(TARGET, 2 * batched))

    model.save(scratch / "pointer")
    reducer, texts = Reducer.load(scratch / "pointer", "pointer", device="cuda"), TEXTS * (1 if SIMULATED else 8)
    report(
        "reduce_many, method pointer",
        pointer.rate(lambda some: list(reducer.reduce_many(some, ratio=0.6)), texts, len(texts))[0],
    )


def time_training(scratch: Path) -> None:
    """One short run each, so the figures include warming up."""
    halves = [" ".join(words[: len(words) // 2 + 1]) for words in map(str.split, TEXTS)]
    examples, steps = from_pairs(TEXTS, [[half] for half in halves], 0.1), 2 if SIMULATED else 40
    teacher = Teacher(TEXTS, random_encoder(scratch / "encoder", TEXTS, *SIZES))
    report("the teacher", len(examples) / timed(partial(teach, teacher, [examples], None, device=TORCH_DEVICE))[1])

    texts = [example.text for example in examples]
    arcs, student = (
        score_arcs(LargeNetwork(random_large([]).network, 0, 1), texts),
        Student.from_arrays(Model.load().network),
    )
    report("the student", 3 * len(texts) / timed(partial(distil, student, texts, arcs, 3, device=TORCH_DEVICE))[1])

    for part in "train", "dev":
        write_records(scratch / f"{part}.jsonl", source=TEXTS, target=halves)
    plan = {"hidden": ARCHITECTURE.hidden, "embedding": ARCHITECTURE.embedding, "batch": 16, "coverage": "start"}
    summary, seconds = timed(partial(train_pointer, scratch, scratch / "trained", steps=steps, **plan))
    report("train-pointer", 16 * steps / seconds)
    assert np.isfinite(float(summary.split("dev loss ")[1].split()[0])), summary


PARTS = {"tests": run_tests, "large": time_large, "pointer": time_pointer, "training": time_training}


def main(names: list[str]) -> None:
    if not {*names} <= PARTS.keys():
        sys.exit(f"{__doc__}\nThe parts are {', '.join(PARTS)}.")
    require_gpu()
    torch.backends.cudnn.allow_tf32 = False  # float32 on both sides
    machine = torch.cuda.get_device_name() if TORCH_DEVICE == "cuda" else "torch has no GPU"
    print(
        machine,
        f"{os.cpu_count()} cores",
        *(f"{each} {version(each)}" for each in ("numba", "numba-cuda", "torch")),
        sep=" | ",
    )
    failed = []
    for name in names or PARTS:
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            try:
                print(f"took {timed(partial(PARTS[name], Path(scratch)))[1]:.0f} s")
            except Exception:
                traceback.print_exc()
                failed.append(name)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
