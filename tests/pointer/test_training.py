import json
import random
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from benchmarks import torch_decoding
from native.pointer.ids import START, STOP, UNKNOWN
from reducer.pointer.decoding import Decoder
from reducer.pointer.model import Architecture, PointerModel
from reducer.pointer.torch_network import TorchNetwork
from reducer.pointer.training.examples import count_vocabulary, read_examples
from reducer.pointer.training.loss import pair_losses
from reducer.pointer.training.plan import Plan
from reducer.pointer.training.running import train_pointer

TINY = {"preset": "small", "hidden": 16, "embedding": 12, "words": 20, "batch": 16, "rate": 0.02, "check_every": 10}


def toy_pairs(count, seed):
    """The target is the word after "là", which is seldom a known one, and then "nhé"."""
    chance = random.Random(seed)
    for _ in range(count):
        words, name = (
            chance.choices(["một", "hai", "ba", "bốn"], k=chance.randint(2, 4)),
            f"tên{chance.randrange(9999)}",
        )
        words.insert(chance.randrange(len(words)), f"là {name}")
        yield {"source": " ".join(words), "target": f"{name} nhé" + " ạ" * (len(words) == 5)}


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("pairs")
    for seed, (part, count) in enumerate({"train": 400, "dev": 30}.items()):
        (folder / f"{part}.jsonl").write_text("".join(json.dumps(pair) + "\n" for pair in toy_pairs(count, seed)))
    return folder


def same_weights(first, second):
    one, other = PointerModel.load(first).weights, PointerModel.load(second).weights
    return one.keys() == other.keys() and all(np.array_equal(one[name], other[name]) for name in one)


@pytest.mark.parametrize("pointer", [True, False])
@pytest.mark.parametrize("coverage", [True, False])
def test_the_loss_is_that_of_decoding_each_pair_a_step_at_a_time(pairs, pointer, coverage):
    plan = Plan(network="pointer" if pointer else "seq2seq", words=20)
    examples = read_examples(pairs / "dev.jsonl", count_vocabulary(pairs / "train.jsonl", plan), plan)
    torch.manual_seed(0)
    network, rows, expected = TorchNetwork(Architecture(6, 5, 20, pointer, coverage), 20), np.arange(12), []
    for row in rows:
        memory, state = network.encode(*map(torch.from_numpy, examples.sources.padded(rows[row : row + 1])))
        target, losses = examples.targets.padded(rows[row : row + 1])[0][0].tolist(), []
        assert (target[0], target[-1]) == (20 if pointer else UNKNOWN, STOP)
        for previous, wanted in zip([START, *target], target, strict=False):
            covered = state.coverage
            probabilities, state = torch_decoding.take_step(network, memory, state, torch.tensor([[previous]]))
            repeated = torch.minimum(state.coverage - covered, covered).sum()
            losses.append((0.5 * coverage * repeated - probabilities[0, 0, wanted].log()).item())
        expected.append(np.mean(losses))
    assert pair_losses(network, examples, rows, 0.5).tolist() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("network", "coverage"), [("pointer", "late"), ("pointer", "start"), ("pointer", "none"), ("seq2seq", "none")]
)
def test_a_network_learns_and_decodes_alike_in_torch_and_without_it(pairs, tmp_path, network, coverage):
    settings = TINY | {"steps": 150, "coverage_steps": 20, "coverage_rate": 0.02, "dropout": 0.0}
    train_pointer(pairs, tmp_path / "model", network=network, coverage=coverage, **settings)
    model, unseen = PointerModel.load(tmp_path / "model"), list(toy_pairs(30, 5))
    assert model.architecture == (16, 12, 20, network == "pointer", coverage != "none")
    decoded = list(Decoder(model, "cpu").decode([pair["source"] for pair in unseen], min_steps=0))
    wanted = [[pair["target"].split()[0] if network == "pointer" else "[UNK]", "nhé"] for pair in unseen]
    assert sum(found.words[:2] == words for found, words in zip(decoded, wanted, strict=True)) >= 27

    sources = [model.vocabulary.extend(pair["source"].split(), copying=network == "pointer")[0] for pair in unseen]
    in_torch = torch_decoding.decode(torch_decoding.network_of(model), sources, model.settings)
    ours = list(Decoder(model, "cpu").decode([pair["source"] for pair in unseen]))
    assert [found.ids for found in ours] == [ids for ids, _ in in_torch]
    assert [found.score for found in ours] == pytest.approx([score for _, score in in_torch], abs=1e-4)


@pytest.mark.parametrize("optimiser", ["adam", "adagrad"])
@pytest.mark.parametrize("checks", [2, 5])
def test_a_resumed_run_gives_the_same_weights(pairs, tmp_path, optimiser, checks):
    def interrupt(line):
        lines.append(line)
        if len(lines) == checks:
            raise KeyboardInterrupt

    lines, settings = [], TINY | {"steps": 30, "coverage_steps": 30, "optimiser": optimiser}
    train_pointer(pairs, tmp_path / "whole", **settings)
    with pytest.raises(KeyboardInterrupt):
        train_pointer(pairs, tmp_path / "broken", report=interrupt, **settings)
    assert not (tmp_path / "broken").exists()
    with pytest.raises(ValueError, match="add --resume"):
        train_pointer(pairs, tmp_path / "broken", **settings)
    with pytest.raises(ValueError, match="--batch was 16"):
        train_pointer(pairs, tmp_path / "broken", resume=True, **settings | {"batch": 8})
    train_pointer(pairs, tmp_path / "broken", resume=True, report=lines.append, **settings)
    assert len(lines) == 7  # only the check that was interrupted is done twice
    assert same_weights(tmp_path / "whole", tmp_path / "broken")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]


def test_coverage_can_be_added_to_a_finished_network(pairs, tmp_path):
    settings = TINY | {"steps": 20, "coverage_steps": 10}
    train_pointer(pairs, tmp_path / "late", **settings)
    train_pointer(pairs, tmp_path / "plain", coverage="none", **settings)
    train_pointer(pairs, tmp_path / "added", model=tmp_path / "plain", **settings | {"steps": 0})
    assert same_weights(tmp_path / "late", tmp_path / "added")


def test_training_stops_early_and_keeps_the_best_weights(pairs, tmp_path):
    (tmp_path / "train.jsonl").write_bytes((pairs / "train.jsonl").read_bytes())
    (tmp_path / "dev.jsonl").write_text(json.dumps({"source": "một hai", "target": "ba ba ba bốn"}))
    lines, settings = [], TINY | {"coverage": "none", "decay": False, "patience": 2}
    train_pointer(tmp_path, tmp_path / "stopped", report=lines.append, **settings)
    losses = [float(line.split()[-1]) for line in lines]
    assert np.argmin(losses) == len(losses) - 3
    train_pointer(tmp_path, tmp_path / "best", steps=10 * (len(losses) - 2), **settings)
    assert same_weights(tmp_path / "stopped", tmp_path / "best")


def test_the_command_writes_a_folder_that_the_method_takes(pairs, reduce):
    sizes = ["--hidden", "8", "--embedding", "8", "--steps", "4", "--coverage-steps", "2"]
    assert "dev loss" in reduce("train-pointer", str(pairs), "-o", "model", *sizes).stderr
    text = "Những đứa trẻ đang thả diều trên bờ đê đầu làng."
    assert (
        0 < len(reduce("--method", "pointer", "--model", "model", "--max-words", "7", stdin=text).stdout.split()) <= 7
    )


def test_mistakes_get_one_line(pairs, refusal, monkeypatch):
    assert "make one with `reduce pairs`" in refusal("train-pointer", str(pairs / "train.jsonl"), "-o", "model")
    assert "--batch must be from 1" in refusal("train-pointer", str(pairs), "-o", "model", "--batch", "0")
    Path("train.jsonl").write_text('{"source": "a", "target": "b"}')
    Path("dev.jsonl").touch()
    assert "dev.jsonl: holds no pair" in refusal("train-pointer", ".", "-o", "model")
    Path("model.checkpoint").write_bytes(b"cut short")
    assert "damaged" in refusal("train-pointer", str(pairs), "-o", "model", "--resume")
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "pip install '.[train]'" in refusal("train-pointer", str(pairs), "-o", "other")


def test_a_finished_network_is_never_lost_to_a_worse_one(pairs, tmp_path):
    train_pointer(pairs, tmp_path / "model", network="seq2seq", max_source=80, steps=30, **TINY)
    with pytest.raises(ValueError, match="nothing to resume"):
        train_pointer(pairs, tmp_path / "model", resume=True, steps=1, **TINY)
    train_pointer(pairs, tmp_path / "further", model=tmp_path / "model", preset="small", rate=5.0, steps=2)
    assert same_weights(tmp_path / "model", tmp_path / "further")
    assert PointerModel.load(tmp_path / "further").settings.max_source == 80
