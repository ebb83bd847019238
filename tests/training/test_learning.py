import json
from itertools import pairwise, product

import numpy as np
import pytest

from reducer import InputError, Reducer
from reducer.training.adapting import adapt
from reducer.training.examples import from_cuts, from_levels, from_pairs, parse_marked

torch = pytest.importorskip("torch")


def path_scores(scores, words):
    return {
        kept: sum(scores[i, j] for i, j in pairwise(np.flatnonzero([True, *kept, True])))
        for kept in product([False, True], repeat=words)
    }


def test_marks_and_pairs_give_the_same_labels():
    text, levels = parse_marked("{1 Hôm qua,} giá vàng {3 {1 đã} tăng và} giảm {2 mạnh}.")
    assert text == "Hôm qua, giá vàng đã tăng và giảm mạnh."
    reductions = ["Giá vàng tăng và giảm mạnh.", "Giá vàng tăng và giảm", "Giá vàng giảm.", "Vàng rớt thảm hại."]
    assert from_levels([text], [levels])[0].kept.tolist() == from_pairs([text], [reductions], 0)[0].kept.tolist()


def test_path_loss_matches_brute_force():
    from reducer.training.arcs import path_losses

    scores, kept = torch.randn(1, 8, 8, generator=torch.Generator().manual_seed(0)), (True, False, False, True, False)
    paths = path_scores(scores[0], 5)
    alike = torch.stack([score for other, score in paths.items() if abs(sum(other) - 2) <= 1]).logsumexp(0)
    wanted = alike - paths[kept] + 0.15 * (torch.stack(list(paths.values())).logsumexp(0) - paths[kept])
    assert path_losses(scores, torch.tensor([5]), [np.array([kept])]).item() == pytest.approx(wanted.item(), abs=1e-4)


def test_marks_teach_each_hazard_only_where_it_was_judged():
    from reducer.training.arcs import marked_loss

    signs = {}
    for mark in "SF25":
        arcs = torch.full((1, 5, 5, 5), 0.1, requires_grad=True)
        marked_loss(arcs, from_cuts(["Mưa rất to"], [[{"cuts": [[4, 8]], "mark": mark}]])).backward()
        signs[mark] = (-arcs.grad[0, 1, 3, 2:]).sign().tolist()
    assert signs == {"S": [1, 0, 0], "F": [-1, 1, 0], "2": [-1, -1, 1], "5": [-1, -1, -1]}


def test_divergence_and_its_gradient_match_brute_force():
    from reducer.training.arcs import divergence

    teacher, student = torch.randn(2, 1, 7, 7, generator=torch.Generator().manual_seed(0))
    student.requires_grad_()
    wanted, found = (torch.stack(list(path_scores(each[0], 5).values())).log_softmax(0) for each in (teacher, student))
    plain = ((wanted.exp() * (wanted - found)).sum() + (found.exp() * (found - wanted)).sum()) / 2
    loss = divergence(student, teacher, torch.tensor([5]))
    torch.testing.assert_close(loss, plain)
    torch.testing.assert_close(torch.autograd.grad(loss, student), torch.autograd.grad(plain, student))


def test_training_carries_on_from_a_checkpoint(tmp_path, monkeypatch):
    from reducer.training import loop

    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", -1)

    def run(checkpoint, stop=None):
        torch.manual_seed(0)
        network = torch.nn.Linear(1, 1)

        def backward(chosen):
            if chosen[0] == stop:
                raise KeyboardInterrupt
            seen.append(chosen[0])
            loss = (network(torch.tensor([float(chosen[0])])) - 1).square().sum()
            loss.backward()
            return loss.item()

        loop.fit(network, torch.optim.Adam(network.parameters(), 0.1), np.arange(20)[:, None], backward, checkpoint)
        return network.weight.item()

    seen = []
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "state.pt", stop=7)
    resumed = run(tmp_path / "state.pt")
    assert seen == list(range(20))
    assert resumed == run(None)


def test_adapting_learns_a_house_style(reducers, sentences, tmp_path):
    """This house never drops the particle of past time, which the bundled model drops first."""
    texts = [text for text in sentences if " đã " in text]
    taught, unseen = texts[:-30], texts[-30:]
    reduced = reducers["viterbi"].reduce_many(taught, ratio=0.7, keep=["đã"])
    records = [json.dumps({"text": text, "reduced": result.text}) for text, result in zip(taught, reduced, strict=True)]
    (tmp_path / "pairs.jsonl").write_text("\n".join(records))
    adapt([tmp_path / "pairs.jsonl"], tmp_path / "house")

    def kept(reducer, **length):
        return sum(" đã " in result.text for result in reducer.reduce_many(unseen, **length))

    fast, *thorough = (Reducer.load(model=tmp_path / "house", effort=effort) for effort in ("fast", "auto", "best"))
    assert kept(fast, ratio=0.7) >= kept(reducers["viterbi"], ratio=0.7) + 10
    for reducer in thorough:
        assert [each.text for each in reducer.reduce_many(unseen, max_words=10)] == [
            each.text for each in fast.reduce_many(unseen, max_words=10)
        ]
    source = "Hôm qua, người dân không đồng ý với phương án di dời."
    assert fast.risk(source, "Người dân không đồng ý với phương án di dời.") < 0.1
    assert fast.risk(source, "Người dân đồng ý với.") > 0.5


def test_adapting_refuses_pairs_that_are_not_deletions(tmp_path):
    (tmp_path / "pairs.csv").write_text("text,reduced\nTrời mưa rất to.,Bão về.\n", encoding="utf-8")
    with pytest.raises(InputError, match="words deleted"):
        adapt([tmp_path / "pairs.csv"], tmp_path / "house")
    assert not (tmp_path / "house").exists()
