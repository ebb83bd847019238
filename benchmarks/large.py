"""Time `--effort best` on one core, beside the same network in torch at each precision and batch size.

    python benchmarks/large.py

Torch is timed on the encoder alone, in batches of like length. `reduce` is timed from raw text to results.
"""

import time
import warnings
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from lm.base.store import Arrays
from lm.base.threads import core_limit
from native.network.transformer import HEAD_SIZE
from native.text.sentences import WHOLE_TEXTS
from reducer import Reducer
from reducer.model.large import PRODUCTS
from reducer.model.saved import LargeModel
from reducer.model.subwords import PADDING, Splitter
from reducer.text.analysis import analyse
from reducer.text.tables import unpack_words
from reducer.training.examples import parse_marked, plain_words

BATCHES = 1, 4, 16, 64


def sample_sentences() -> list[str]:
    lines = (Path(__file__).parents[1] / "labels" / "written.txt").read_text(encoding="utf-8").splitlines()
    return [" ".join(parse_marked(line)[0].split()) for line in lines]


class Encoder(nn.Module):
    """The bundled weights as floats. Queries, keys and values come from one product, as they do in `reduce`."""

    def __init__(self, arrays: Arrays) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(
            torch.tensor(arrays["embeddings"] * arrays["embedding_units"][:, None])
        )
        self.positions = nn.Embedding.from_pretrained(torch.tensor(arrays["positions"]).float())
        self.norm = _norm(arrays["first_norm"])
        self.layers = nn.ModuleList(
            nn.ModuleList([*(_linear(arrays, name, layer) for name in PRODUCTS), *map(_norm, norms)])
            for layer, norms in enumerate(arrays["norms"])
        )

    def forward(self, ids: Tensor) -> Tensor:
        x, real = self.norm(self.words(ids) + self.positions.weight[: ids.shape[1]]), (ids != PADDING)[:, None, None]
        for attend, merge, widen, narrow, first, second in self.layers:
            parts = attend(x).unflatten(-1, (3, -1, HEAD_SIZE)).permute(2, 0, 3, 1, 4)
            attended = nn.functional.scaled_dot_product_attention(*parts, real, scale=1.0)
            x = first(merge(attended.transpose(1, 2).flatten(2)).add_(x))
            x = second(narrow(nn.functional.gelu(widen(x))).add_(x))
        return x


def _linear(arrays: Arrays, name: str, layer: int) -> nn.Linear:
    (scale, shift), (units, _, bias) = arrays[f"{name}.inputs"][layer], arrays[f"{name}.outputs"][layer]
    rows = np.ascontiguousarray(arrays[f"{name}.panels"][layer].transpose(0, 2, 1)).view(np.int8)
    weight, linear = rows.reshape(len(units), -1) * units[:, None], nn.Linear(len(scale), len(units))
    linear.load_state_dict({"weight": torch.tensor(weight * scale), "bias": torch.tensor(bias + weight @ shift)})
    return linear


def _norm(parts: np.ndarray) -> nn.LayerNorm:
    norm = nn.LayerNorm(parts.shape[1])
    norm.load_state_dict(dict(zip(("weight", "bias"), torch.tensor(parts), strict=True)))
    return norm


def in_bytes(encoder: Encoder, engine: str) -> nn.Module:
    torch.backends.quantized.engine = engine
    with warnings.catch_warnings(action="ignore"):  # it is deprecated for a package that torch does not come with
        return torch.ao.quantization.quantize_dynamic(encoder, {nn.Linear})


def rate(run: Callable[[], object], count: int) -> float:
    """By the processor's time, in the better of two passes."""
    seconds = []
    for _ in range(2):
        start = time.process_time()
        run()
        seconds.append(time.process_time() - start)
    return count / min(seconds)


@torch.inference_mode()
def main() -> None:
    texts, arrays = sample_sentences()[::4], LargeModel.load().network
    split, encoder = Splitter(unpack_words(arrays["subwords"]), arrays["subword_scores"].tolist()), Encoder(arrays)
    ids = sorted((torch.tensor(np.hstack(split(words))) for words in plain_words(analyse(texts, WHOLE_TEXTS))), key=len)
    print(f"{len(ids)} sentences of {np.mean(list(map(len, ids))):.1f} subwords | torch {torch.__version__}")
    forms = {"float32": lambda: encoder}
    if torch.ops.mkldnn._is_mkldnn_bf16_supported():  # emulated, it is far too slow to time
        forms["bfloat16"] = lambda: deepcopy(encoder).bfloat16()
    engines = {"x86", "onednn"} & {*torch.backends.quantized.supported_engines} or {"qnnpack"}
    forms |= {f"int8, {engine}": partial(in_bytes, encoder, engine) for engine in sorted(engines)}
    best = 0.0
    for name, make in forms.items():
        network, rates = make(), {}
        for size in BATCHES:
            batches = [pad_sequence(ids[at : at + size], True, PADDING) for at in range(0, len(ids), size)]
            rates[size] = rate(lambda network=network, batches=batches: list(map(network, batches)), len(ids))
        best = max(best, *rates.values())
        print(f"torch, {name:16}", *(f"{speed:7.1f} in {size}s" for size, speed in rates.items()), flush=True)
    reducer = Reducer.load(effort="best", device="cpu")
    ours = rate(lambda: list(reducer.reduce_many(texts, ratio=0.6, lines=True)), len(texts))
    print(f"--effort best --ratio 0.6: {ours:.1f} sentences/s, {ours / best:.2f}x torch at its best")


if __name__ == "__main__":
    torch.set_num_threads(1)
    core_limit.set(1)
    main()
