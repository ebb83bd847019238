"""Rebuilds the bundled model: `python -m reducer.training.recipe DATA WORK`. Run it again to carry on."""

import argparse
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from lm.model import LanguageModel
from lm.training.trainer import train
from reducer.articles.roles import BUNDLED_ROLES
from reducer.articles.worth import BUNDLED_WORTH
from reducer.model.devices import DEVICES
from reducer.model.large import LargeNetwork
from reducer.model.saved import (
    BUNDLED,
    BUNDLED_LARGE,
    BUNDLED_MODEL,
    Costs,
    LargeModel,
    Model,
    Terms,
    Tuning,
)
from reducer.scoring.junctions import Junctions
from reducer.scoring.viterbi import Viterbi
from reducer.text.accents import BUNDLED_NGRAMS
from reducer.text.analysis import in_batches
from reducer.text.segmenting import segment
from reducer.topics.scoring import Topics
from reducer.topics.training import count_topics
from reducer.training import sources
from reducer.training.distilling import distil, read_scores, score_corpus
from reducer.training.examples import OWN_STYLE, Example
from reducer.training.leads import learn_worth
from reducer.training.loop import torch_device
from reducer.training.roles import learn_roles
from reducer.training.rounding import to_arrays
from reducer.training.sources import LABELS, located, rows, training_rows
from reducer.training.student import new_student
from reducer.training.teacher import Teacher, teach
from reducer.training.tuning import fit_calibration, fit_rewards, fit_terms

_PRUNE = [8, 8, 14]
_NEWS_SENTENCES, _TRAP_COPIES, _STUDENT_EPOCHS = 70_000, 4, 36
_TRIAL = 100
# Chosen by blind judging on the sentences for tuning.
SMALL = Tuning(Terms(style=OWN_STYLE, fault=50.0, point=12.0, firm=30.0, soft=8.0), Costs(3.0, 20.0, 6.0, 55.0))
LARGE = Tuning(Terms(style=OWN_STYLE, fault=50.0, point=12.0, firm=15.0, soft=4.0), Costs(2.8, 20.0, 6.0, 60.0))


def build_ngrams(data: Path, folder: Path, every: int) -> None:
    """The corpus is segmented again, so that the model's words are the ones that the search will meet."""

    def lines() -> Iterator[str]:
        articles = islice(training_rows(data / "news-segmented.jsonl.xz"), 0, None, every)
        for texts in in_batches(f"{row['sapo']}\n{row['body']}".replace("_", " ") for row in articles):
            yield unicodedata.normalize("NFC", "".join(segment(texts, lines=True))).lower()

    train(lines(), folder, order=3, prune=_PRUNE, mapped=True)


def build_topics(data: Path, every: int) -> Topics:
    articles = islice(training_rows(data / "news-topics.jsonl.xz"), 0, None, every)
    return count_topics((row["topic"], f"{row.get('title', '')}\n{row['body']}") for row in articles)


def tuned(scorer: Viterbi, references: list[Example], judged: list[Example], data: Path) -> Tuning:
    """Neither network has seen these sentences. The rewards suit a corpus that is about half news."""
    scorer.tuning = scorer.tuning._replace(terms=fit_terms(scorer, references))
    scorer.tuning = scorer.tuning._replace(calibration=fit_calibration(scorer, judged))
    leads = [
        " ".join(row["sapo"].split()) for row in islice(sources.held_out_rows(data / "pairs-raw.jsonl.xz"), 0, None, 7)
    ]
    return scorer.tuning._replace(rewards=fit_rewards(scorer, [each.text for each in judged] + leads))


def rebuild(data: Path, work: Path, trial: bool = False, device: str = "auto") -> None:
    in_torch = torch_device(device)
    every, bundle = (_TRIAL, work / BUNDLED.name) if trial else (1, BUNDLED)
    for folder in work, bundle:
        folder.mkdir(exist_ok=True)
    labelled, set_aside = sources.labelled_examples(data, LABELS)
    spoken, genres = sources.spoken_examples(LABELS)[::every], sources.genre_examples(data)[::every]
    own = (LABELS / f"{use}-{size}.jsonl" for use in ("judged", "tuning") for size in ("large", "small"))
    judged, of_large, of_small, for_large, for_small = (
        sources.judged_examples(located(data, islice(rows(path), 0, None, every)))
        for path in (data / "judged-train.jsonl.xz", *own)
    )
    labelled = labelled[::every]
    first = labelled + spoken + genres + judged

    texts = [example.text for example in first] + [row["text"] for row in sources.genre_rows(data, "train")]
    teacher, plain, snapshots = Teacher(texts), labelled + spoken, []
    # The later rounds learn from the marks of what the two networks wrote after the first.
    rounds = [
        ([first, genres + judged], 8e-5),
        ([of_large + judged[::3] + plain[::5]], 6e-5),
        ([of_small + judged[1::3] + plain[1::8], of_large + of_small + judged[2::6]], 5e-5),
    ]
    for number, (passes, rate) in enumerate(rounds, 1):
        teach(teacher, passes, work / f"teacher-{number}.pt", rate, in_torch)
        snapshots.append(
            {name: weight.detach().clone() for name, weight in teacher.named_parameters() if weight.requires_grad}
        )
    # Their mean ranks faults better than the last one does.
    means = {name: sum(each[name] for each in [*snapshots, snapshots[-1]]) / (len(rounds) + 1) for name in snapshots[0]}
    teacher.load_state_dict(means, strict=False)
    large = LargeModel(to_arrays(teacher, [example.text for example in first[::600]]), LARGE)

    seen = labelled + spoken[::2] + genres + judged + of_large + of_small
    sample = sources.sentences_to_distil(data, seen, _NEWS_SENTENCES // every)
    sample += [row["text"] for row in rows(LABELS / "judged-large.jsonl") if "text" in row] * _TRAP_COPIES
    unseen = {example.text for example in set_aside + for_large + for_small}
    sample = [text for text in sample[::every] if text not in unseen]
    score_corpus(LargeNetwork(large.network, OWN_STYLE, 1.0, device), sample, work / "scores")
    student = new_student(sources.plain_text(data)[::every])
    student = distil(student, *read_scores(work / "scores"), _STUDENT_EPOCHS, work / "student.pt", device=in_torch)

    build_ngrams(data, bundle / BUNDLED_NGRAMS.name, every)
    small = Model(build_topics(data, every), student.to_arrays(), SMALL)
    others = small.topics, Junctions(LanguageModel.load(bundle / BUNDLED_NGRAMS.name))
    replace(small, tuning=tuned(Viterbi(small, *others), set_aside, for_small, data)).save(bundle / BUNDLED_MODEL.name)
    tuning = tuned(Viterbi(large, *others, device), set_aside, for_large, data)
    large._replace(tuning=tuning).save(bundle / BUNDLED_LARGE.name)

    roles, articles = learn_roles(data), islice(training_rows(data / "news-segmented.jsonl.xz"), 0, None, every)
    roles.save(bundle / BUNDLED_ROLES.name)
    learn_worth(articles, roles).save(bundle / BUNDLED_WORTH.name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora that the model card lists")
    parser.add_argument("work", type=Path, help="a folder for checkpoints and the large network's scores")
    parser.add_argument("--trial", action="store_true", help="run every step on a hundredth, and write only to WORK")
    parser.add_argument("--device", choices=DEVICES, default="auto", help="auto takes a GPU if there is one")
    rebuild(**vars(parser.parse_args()))
