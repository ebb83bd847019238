"""Teaching the small network: from the large one's opinion of every arc, or from a user's own reductions."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from lm.base.files import writing
from native.network.sizes import GAPS, HAZARDS
from native.text.sentences import WHOLE_TEXTS
from reducer.model.network import Network
from reducer.text.analysis import analyse
from reducer.training.arcs import divergence, hazard_divergence, in_style, marginals, marked_loss
from reducer.training.examples import OWN_STYLE, Example
from reducer.training.loop import fit, length_batches
from reducer.training.student import Student

_SHARD = 4000
_HAZARD_WEIGHT, _MOST_FAULT_COST = 20.0, 20.0


def score_arcs(network: Network, texts: Sequence[str]) -> np.ndarray:
    """[arc, its score and hazards], each sentence's in the order of `np.triu_indices(words + 2, 1)`."""
    batch, head, arcs = analyse(texts, WHOLE_TEXTS), network.head, []
    vectors, width = network.read(batch, batch.bounds[:-1], batch.bounds[1:]), head.gaps.shape[1]
    for origin, words in zip(vectors.origins, np.diff(batch.bounds), strict=True):
        i, j = np.triu_indices(words + 2, 1)
        hidden = (
            vectors.ends[origin + i, :width] + vectors.ends[origin + j, width:] + head.gaps[(j - i).clip(max=GAPS - 1)]
        )
        own = hidden.clip(min=0) @ head.outputs.T + head.biases
        own[:, 1:] = np.logaddexp(0, own[:, 1:])
        own[j == i + 1] = 0
        own[:, 0] += vectors.keep[origin + j]
        arcs.append(own.astype(np.float16))
    return np.concatenate(arcs)


def score_corpus(network: Network, texts: Sequence[str], folder: Path) -> None:
    """Write the arcs in shards, passing over those that are already there."""
    folder.mkdir(exist_ok=True)
    for start in tqdm(range(0, len(texts), _SHARD), unit="shard", disable=None):
        if not (shard := folder / f"{start:08}.npz").exists():
            some = texts[start : start + _SHARD]
            arcs = score_arcs(network, some)
            with writing(shard) as stream:
                np.savez(stream, text=np.array("\n".join(some)), arcs=arcs)


def read_scores(*folders: Path) -> tuple[list[str], np.ndarray]:
    """The sentences of every shard, and their arcs end to end."""
    shards = [np.load(path) for folder in folders for path in sorted(folder.glob("*.npz"))]
    texts = [text for shard in shards for text in shard["text"].item().split("\n")]
    return texts, np.concatenate([shard["arcs"] for shard in shards])


def _words(arcs: Tensor) -> Tensor:
    """Each sentence's, where all have one length."""
    return torch.full((len(arcs),), arcs.shape[1] - 2, device=arcs.device)


def _chances(arcs: Tensor) -> Tensor:
    """A random number from 0 to 1 for each sentence."""
    return torch.rand(len(arcs), 1, 1, device=arcs.device)


def _hazard_loss(scores: Tensor, hazards: Tensor, wanted_scores: Tensor, wanted: Tensor) -> Tensor:
    """Hazards matter on the arcs that either network might take, and most where the search trusts the student's."""
    with torch.no_grad():
        words, cost = _words(scores), _MOST_FAULT_COST * _chances(scores)
        searched = scores - cost * (hazards[..., :2].sum(-1) + 0.03)
        every = [0.4 * scores, wanted_scores, searched]  # the first is spread out, as reductions from elsewhere are
        weights = marginals(torch.cat(every), words.repeat(3)).unflatten(0, (3, -1)).mean(0)
        used = weights > 1e-3  # a few arcs in a hundred, which saves most of the work
    return _HAZARD_WEIGHT * (weights[used] * hazard_divergence(hazards[used], wanted[used])).sum() / len(scores)


def distil(
    student: Student,
    texts: Sequence[str],
    arcs: np.ndarray,
    epochs: int,
    checkpoint: Path | None = None,
    rate: float = 4e-3,
    device: str = "cpu",
) -> Student:
    """Match the teacher's hazards, and its distribution over paths under a random reward for each word."""
    sentences = student.describe(texts)
    lengths = np.array([len(sentence) for sentence in sentences])
    offsets = np.concatenate(([0], ((lengths + 2) * (lengths + 1) // 2).cumsum()))
    if offsets[-1] != len(arcs):
        raise ValueError("the teacher scored these sentences as other words; score them again")

    def backward(chosen: np.ndarray) -> float:
        found, taught = student([sentences[k] for k in chosen]), [arcs[offsets[k] : offsets[k + 1]] for k in chosen]
        (count, size), reward = found.shape[:2], _chances(found) * 1.8 - 1.1
        wanted, (i, j) = (
            found.new_zeros(count, size, size, 1 + HAZARDS),
            torch.triu_indices(size, size, 1, device=device),
        )
        wanted[:, i, j] = found.new_tensor(np.stack(taught))
        scores, wanted_scores = in_style(found, found.new_full((count,), OWN_STYLE)) + reward, wanted[..., 0] + reward
        loss = divergence(scores, wanted_scores, _words(found))
        loss = loss + _hazard_loss(scores, found[..., 2:], wanted_scores, wanted[..., 1:])
        loss.backward()
        return loss.item()

    optimiser = torch.optim.AdamW(student.parameters(), lr=rate, weight_decay=0.03, fused=True)
    fit(student, optimiser, length_batches(lengths, 64, epochs, exact=True), backward, checkpoint, device)
    return student


def fine_tune(
    student: Student, examples: Sequence[Example], epochs: int, rate: float = 1e-3, device: str = "cpu"
) -> Student:
    """Follow the references, which count as sound. Every other cut keeps the hazards that it had."""
    torch.manual_seed(0)
    sentences, before = student.describe([example.text for example in examples]), deepcopy(student).to(device).eval()

    def backward(chosen: np.ndarray) -> float:
        some = [sentences[k] for k in chosen]
        found, styles = student(some), torch.tensor([examples[k].style for k in chosen], device=device)
        with torch.no_grad():
            known, reward = before(some), _chances(found) * 1.8 - 1.1
            for row, number in enumerate(chosen):
                path = np.flatnonzero(np.r_[True, examples[number].kept[0], True])
                known[row, path[:-1], path[1:], 2:] *= 0.1
        scores, old_scores = (in_style(arcs, styles) + reward for arcs in (found, known))
        loss = marked_loss(found, [examples[k] for k in chosen])
        loss = loss + _hazard_loss(scores, found[..., 2:], old_scores, known[..., 2:])
        loss.backward()
        return loss.item()

    steps = length_batches([len(sentence) for sentence in sentences], 16, epochs, exact=True)
    fit(student, torch.optim.Adam(student.parameters(), lr=rate, fused=True), steps, backward, device=device)
    return student
