import numpy as np
import pytest

from reducer.model.large import LargeNetwork
from reducer.training.examples import OWN_STYLE, from_cuts
from tests.training.samples import random_encoder

torch = pytest.importorskip("torch")


def test_the_student_learns_what_the_teacher_was_taught(tmp_path, sentences):
    from reducer.training.arcs import in_style, marginals
    from reducer.training.distilling import distil, read_scores, score_arcs, score_corpus
    from reducer.training.rounding import to_arrays
    from reducer.training.student import new_student
    from reducer.training.teacher import Teacher, teach

    texts = [f"{who} đã {what}." for who in ("Mẹ", "Bố", "Tôi", "Em") for what in ("ăn", "ngủ", "mua cá", "bán rau")]
    gaps = [(text.index("đã"), len(text) - 1) for text in texts]
    judged = [[{"cuts": [[at, at + 3]], "mark": "5"}, {"cuts": [[at + 2, end]], "mark": "S"}] for at, end in gaps]
    teacher = Teacher(texts, random_encoder(tmp_path / "encoder", texts))
    teach(teacher, [from_cuts(texts, judged)] * 80, tmp_path / "teacher.pt", 5e-4)
    rounded, arcs = LargeNetwork(to_arrays(teacher, texts), 0.0, 1.0), np.triu_indices(6, 1)
    wanted = teacher(teacher.split(["Bố đã ngủ."]))[0].detach().numpy()[arcs]
    np.testing.assert_allclose(score_arcs(rounded, ["Bố đã ngủ."]), wanted[:, [0, 2, 3, 4]], atol=0.15, rtol=0.05)

    score_corpus(rounded, texts * 2, tmp_path / "scores")
    student = distil(new_student(texts * 2 + sentences), *read_scores(tmp_path / "scores"), epochs=40)
    with torch.no_grad():
        found = student(student.describe(["Bố đã ngủ."]))
    chances = marginals(in_style(found, torch.tensor([OWN_STYLE])), torch.tensor([4]))
    assert np.round(chances[0].sum(0)[1:5].numpy()).tolist() == [1, 0, 1, 1]
    assert found[0, 1, 3, 2] < 0.1 < found[0, 2, 4, 2]
