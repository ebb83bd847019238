"""Time the pointer decoder beside a torch decoder, on seeded random weights of the published size.

    python benchmarks/pointer.py

Every sentence has 50 tokens and runs all 25 steps with a beam of 4. The torch decoder is also the oracle.
"""

import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch_decoding

from reducer import Reducer
from reducer.pointer.decoding import Decoded, Decoder
from reducer.pointer.model import Architecture, PointerModel
from reducer.pointer.settings import Settings
from reducer.pointer.torch_network import TorchNetwork
from reducer.pointer.vocabulary import SPECIAL_WORDS, Vocabulary

SETTINGS = Settings(beam=4, min_steps=25, max_steps=25, max_source=50)
SENTENCES, TORCH_BATCHES = 384, (8, 16, 32, 64)
# With words of two syllables, this limit makes `--method pointer` write at least 25 of them too.
MAX_WORDS = 62
_WORD_LIST = (
    "học_sinh giáo_viên nông_dân công_nhân bác_sĩ kỹ_sư thành_phố bệnh_viện thư_viện nhà_máy cánh_đồng dòng_sông "
    "xây_dựng sửa_chữa thu_hoạch vận_chuyển kiểm_tra nghiên_cứu sản_xuất trang_trí quản_lý bảo_vệ tổ_chức giới_thiệu "
    "thiết_bị máy_tính điện_thoại xe_đạp cà_phê hoa_quả quần_áo sách_vở hiện_đại rộng_rãi sạch_sẽ nhanh_chóng "
    "cẩn_thận thời_tiết môi_trường giao_thông âm_nhạc bóng_đá du_lịch kinh_tế lịch_sử khoa_học gia_đình thị_trường "
    "sân_bay công_viên "
)
REAL_WORDS = _WORD_LIST.split()


def random_model(architecture: Architecture) -> PointerModel:
    torch.manual_seed(0)
    weights = {
        name: array.numpy() for name, array in TorchNetwork(architecture, architecture.rows).state_dict().items()
    }
    # torch's initial weights give an almost flat distribution, in which no generated word would ever be chosen.
    weights["projection.weight"] *= 60
    words = [*REAL_WORDS, *(f"w{number}" for number in range(architecture.rows - len(REAL_WORDS) - len(SPECIAL_WORDS)))]
    vocabulary = Vocabulary([*SPECIAL_WORDS, *np.random.default_rng(0).permutation(words).tolist()])
    return PointerModel(architecture, weights, vocabulary, True, SETTINGS)


def random_lines(words: Sequence[str], count: int) -> list[str]:
    random = np.random.default_rng(1)
    picks = (random.choice(len(words), SETTINGS.max_source, replace=False) for _ in range(count))
    return [" ".join(words[pick] for pick in line) for line in picks]


def source_lines(model: PointerModel, count: int) -> list[str]:
    return random_lines([*model.vocabulary.words[len(SPECIAL_WORDS) :], *(f"new{n}" for n in range(2500))], count)


def torch_decoder(model: PointerModel, device: str) -> Callable[[list[str]], list[tuple[list[int], float]]]:
    network, settings = torch_decoding.network_of(model).to(device).eval(), model.settings

    def decode(lines: list[str]) -> list[tuple[list[int], float]]:
        sources = [model.vocabulary.extend(line.split()[: settings.max_source], copying=True)[0] for line in lines]
        return torch_decoding.decode(network, sources, settings)

    return decode


def compare(decoded: list[Decoded], expected: list[tuple[list[int], Any]], whose: str) -> None:
    pairs = zip(decoded, expected, strict=False)
    errors = [abs(ours.score - score) for ours, (ids, score) in pairs if ours.ids == ids]
    print(f"decode: {len(errors)} of {len(expected)} have {whose} ids, with scores within {max(errors, default=0):.1e}")
    # Random weights leave a few near-ties, which any change in the order of a sum may decide the other way.
    assert len(errors) >= 0.95 * len(expected) and max(errors) <= 1e-4, "the decoders disagree"


def rate(run: Callable[[list[str]], list[Any]], lines: list[str], batch: int) -> tuple[float, list[Any]]:
    """Sentences a second in the better of two passes, so that warming up is left out; and the outputs."""
    seconds = []
    for _ in range(2):
        start = time.perf_counter()
        outputs = [output for first in range(0, len(lines), batch) for output in run(lines[first : first + batch])]
        seconds.append(time.perf_counter() - start)
    return len(lines) / min(seconds), outputs


def run_command(arguments: list[str], lines: list[str]) -> list[str]:
    command = [sys.executable, "-c", "import cli; cli.main()", *arguments]
    return subprocess.run(
        command, input="\n".join(lines), capture_output=True, encoding="utf-8", check=True
    ).stdout.splitlines()


def main(folder: Path) -> None:
    model, count = random_model(Architecture()), SENTENCES
    model.save(folder)
    decoder, reducer = Decoder.load(folder, "cpu"), Reducer.load(folder, "pointer", device="cpu")
    in_torch, lines = torch_decoder(model, "cpu"), source_lines(model, count)
    texts = [line.replace("_", " ") + "." for line in random_lines(REAL_WORDS, count)]
    print(f"{platform.machine()}, one core | torch {torch.__version__}")

    unbatched, _ = rate(in_torch, lines[:8], 1)
    trials = {batch: rate(in_torch, lines[: max(batch, 32)], batch) for batch in TORCH_BATCHES}
    batched = max(speed for speed, _ in trials.values())

    def report(name: str, speed: float) -> None:
        print(f"{name:44}{speed:9.1f} sentences/s{speed / unbatched:8.1f}x unbatched{speed / batched:7.1f}x batched")

    report("torch, a sentence at a time", unbatched)
    for batch, (speed, _) in trials.items():
        report(f"torch, batches of {batch}", speed)
    report("Decoder.decode, a sentence at a time", rate(lambda some: list(decoder.decode(some)), lines[:8], 1)[0])
    speed, decoded = rate(lambda some: list(decoder.decode(some)), lines, count)
    report("Decoder.decode", speed)
    speed, reduced = rate(lambda some: list(reducer.reduce_many(some, max_words=MAX_WORDS, lines=True)), texts, count)
    report("Reducer.reduce_many, method pointer", speed)
    common = ["--model", str(folder), "--device", "cpu"]
    method = ["--method", "pointer", "--max-words", str(MAX_WORDS), "--lines", "--jobs", "1"]
    for name, arguments, inputs in ("reduce decode", ["decode"], lines), ("reduce --method pointer", method, texts):
        for size in 1, count:
            report(
                f"{name}, {size} with start-up", rate(partial(run_command, arguments + common), inputs[:size], size)[0]
            )

    by_network = [result for result in reduced if result.sentences[0].method == "pointer"]
    written = np.mean([len(result.text.split()) / 2 for result in by_network])
    print(f"method pointer: {len(by_network)} of {count} from the network, with {written:.1f} words each")
    compare(decoded, trials[max(trials)][1], "torch's")


if __name__ == "__main__":
    torch.set_num_threads(1)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch, "model"))
