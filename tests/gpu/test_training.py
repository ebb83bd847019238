"""Training on a GPU if torch finds one, and otherwise on a pretended one."""

import numpy as np
import pytest
from numba import config

pytest.importorskip("torch")

import torch

from reducer.model.large import LargeNetwork
from reducer.model.saved import Model
from reducer.pointer.model import PointerModel
from reducer.pointer.training import trainer
from reducer.pointer.training.running import train_pointer
from reducer.training import loop
from reducer.training.adapting import adapt
from reducer.training.distilling import distil, score_arcs
from reducer.training.examples import from_pairs
from reducer.training.rounding import to_arrays
from reducer.training.student import Student
from reducer.training.teacher import Teacher, teach
from tests.gpu.pretending import PretendGpu
from tests.gpu.samples import write_records
from tests.training.samples import random_encoder

pytestmark = pytest.mark.skipif(config.ENABLE_CUDASIM, reason="runs outside the simulator")
TEXTS = [f"{who} đã {what}." for who in ("Mẹ", "Bố", "Em") for what in ("ăn", "mua cá", "bán rau")]
REDUCED = [text.replace("đã ", "") for text in TEXTS]


@pytest.fixture
def gpu(monkeypatch):
    """Yields a function that tells whether the GPU has been used."""
    if torch.cuda.is_available():
        before = torch.cuda.memory_stats().get("allocation.all.allocated", 0)
        yield lambda: torch.cuda.memory_stats()["allocation.all.allocated"] > before
        return
    for module in loop, trainer:
        monkeypatch.setattr(module, "torch_device", lambda device: "cpu" if device == "cpu" else "cuda")
    monkeypatch.setattr(torch, "autocast", lambda device, *rest, real=torch.autocast, **how: real("cpu", *rest, **how))
    with PretendGpu() as pretended:
        yield lambda: pretended.calls > 100


def test_a_tensor_that_stays_behind_is_caught(gpu):
    moved = torch.nn.Linear(2, 2).to("cuda")(torch.ones(2, device="cuda"))
    for mistake in lambda: moved + torch.ones(2), moved.detach().numpy, lambda: torch.ones(2)[moved > 0]:
        with pytest.raises((AssertionError, RuntimeError, TypeError)):
            mistake()


@pytest.mark.parametrize("optimiser", ["adam", "adagrad"])
@pytest.mark.parametrize(("first", "second"), [("cpu", "auto"), ("auto", "cpu")])
def test_a_pointer_network_resumes_on_the_other_device(gpu, tmp_path, optimiser, first, second):
    def interrupt(line):
        if "step 4 " in line:
            raise KeyboardInterrupt

    for part in "train", "dev":
        write_records(tmp_path / f"{part}.jsonl", source=TEXTS, target=REDUCED)
    plan = {"hidden": 8, "embedding": 8, "batch": 6, "steps": 6, "coverage_steps": 2, "check_every": 2}
    with pytest.raises(KeyboardInterrupt):
        train_pointer(tmp_path, tmp_path / "model", device=first, optimiser=optimiser, report=interrupt, **plan)
    lines = []
    train_pointer(
        tmp_path, tmp_path / "model", device=second, optimiser=optimiser, resume=True, report=lines.append, **plan
    )
    assert "step 4 " in lines[0] and gpu() and PointerModel.load(tmp_path / "model").architecture.coverage


def test_a_house_style_is_learned_on_the_gpu(gpu, tmp_path):
    write_records(tmp_path / "pairs.jsonl", text=TEXTS, reduced=REDUCED)
    adapt([tmp_path / "pairs.jsonl"], tmp_path / "house", epochs=1)
    before, after = (Model.load(folder).network["head.cut.weight"] for folder in (None, tmp_path / "house"))
    assert gpu() and not np.array_equal(before, after)


@pytest.mark.parametrize(("first", "second"), [("cpu", "cuda"), ("cuda", "cpu")])
def test_the_teacher_and_the_student_resume_on_the_other_device(gpu, tmp_path, monkeypatch, first, second):
    def stop_at_a_checkpoint(*arguments, save=loop.save_checkpoint, **state):
        save(*arguments, **state)
        raise KeyboardInterrupt

    def in_two_runs(train):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", -1)
            patch.setattr(loop, "save_checkpoint", stop_at_a_checkpoint)
            train(first)
        return train(second)

    encoder, examples = random_encoder(tmp_path, TEXTS), from_pairs(TEXTS, [[each] for each in REDUCED], 0.1)
    teacher = in_two_runs(
        lambda device: teach(Teacher(TEXTS, encoder), [examples] * 3, tmp_path / "1.pt", device=device)
    )
    arcs, small = score_arcs(LargeNetwork(to_arrays(teacher, TEXTS), 0.0, 1.0), TEXTS), Model.load().network
    student = in_two_runs(
        lambda device: distil(Student.from_arrays(small), TEXTS, arcs, 2, tmp_path / "2.pt", device=device)
    )
    assert gpu() and np.isfinite(student.to_arrays()["head.cut.weight"]).all()
