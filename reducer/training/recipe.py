"""Rebuilds the bundled model: `python -m reducer.training.recipe DATA WORK`. Run it again to carry on."""

import argparse
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lm.model import LanguageModel
from lm.training.trainer import train
from reducer.model.saved import BUNDLED_MODEL, BUNDLED_NGRAMS, Model, Terms
from reducer.scoring.junctions import Junctions
from reducer.text.analysis import in_batches
from reducer.text.segmenting import segment
from reducer.topics.scoring import Topics
from reducer.topics.training import count_topics
from reducer.training.sources import (
    labelled_examples,
    news_sentences,
    plain_text,
    spoken_examples,
    spoken_sentences,
    training_rows,
)

_LABELS = Path(__file__).parent.parent.parent / "labels"
_PRUNE = [8, 8, 14]
_SENTENCES = 240_000
_STUDENT_EPOCHS = 14
_QUOTED_SENTENCES, _SPEECH_EPOCHS, _SPEECH_RATE = 30_000, 6, 3e-3
_STYLE = 0.1


def build_ngrams(data: Path) -> None:
    """The corpus is segmented again, so that the model's words are the ones that the search will meet."""

    def lines() -> Iterator[str]:
        articles = training_rows(data / "news-segmented.jsonl.xz")
        for texts in in_batches(f"{row['sapo']}\n{row['body']}".replace("_", " ") for row in articles):
            yield unicodedata.normalize("NFC", "".join(segment(texts, lines=True))).lower()

    train(lines(), BUNDLED_NGRAMS, order=3, prune=_PRUNE, mapped=True)


def build_topics(data: Path) -> Topics:
    articles = training_rows(data / "news-topics.jsonl.xz")
    return count_topics((row["topic"], f"{row.get('title', '')}\n{row['body']}") for row in articles)


def rebuild(data: Path, work: Path) -> None:
    from reducer.training.student import distil, new_student
    from reducer.training.teacher import read_scores, score_corpus, teach, train_teacher
    from reducer.training.terms import fit_terms

    work.mkdir(exist_ok=True)
    examples, set_aside = labelled_examples(data, _LABELS)
    teacher = train_teacher(examples, work / "teacher.pt")
    unseen = {example.text for example in set_aside}
    news = [text for text in news_sentences(data, _SENTENCES) if text not in unseen]
    score_corpus(teacher, ([example.text for example in examples] + news)[:_SENTENCES], work / "scores")
    student = distil(new_student(plain_text(data)), *read_scores(work / "scores"), _STUDENT_EPOCHS, work / "student.pt")

    # A second round adds speech. The teacher goes over some news again, and the student over all of it.
    spoken = spoken_examples(_LABELS)
    teacher = teach(
        train_teacher(examples, work / "teacher.pt"), spoken + examples[::16], work / "speech-teacher.pt", 2
    )
    score_corpus(teacher, spoken_sentences(data, spoken, _QUOTED_SENTENCES), work / "speech-scores")
    scores = read_scores(work / "scores", work / "speech-scores", work / "speech-scores")
    student = distil(student, *scores, _SPEECH_EPOCHS, work / "speech-student.pt", _SPEECH_RATE)

    build_ngrams(data)
    model = Model(build_topics(data), student.to_arrays(), Terms())
    terms = fit_terms(model, Junctions(LanguageModel.load(BUNDLED_NGRAMS)), set_aside, _STYLE)
    replace(model, terms=terms).save(BUNDLED_MODEL)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora that the model card lists")
    parser.add_argument("work", type=Path, help="a folder for checkpoints and the teacher's scores")
    rebuild(**vars(parser.parse_args()))
