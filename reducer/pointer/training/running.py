"""From a folder of pairs to a model folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from lm.base import store
from lm.base.files import StrPath
from lm.errors import InputError
from reducer.extras import require
from reducer.pointer.model import KIND, PointerModel
from reducer.pointer.settings import Settings
from reducer.pointer.training.examples import count_vocabulary, read_examples
from reducer.pointer.training.plan import Plan, make_plan


def train_pointer(
    pairs: StrPath,
    output: StrPath,
    *,
    model: StrPath | None = None,
    resume: bool = False,
    device: str = "auto",
    report: Callable[[str], None] | None = None,
    **settings: Any,
) -> str:
    """Train on the folder that `make_pairs` wrote, from `model` if given. `settings` are `preset` and `Plan`'s fields.

    `report` is given a line for each check on the dev pairs. Returns a summary.
    """
    require("torch", "train", "training")
    store.check_replaceable(output, KIND)
    train_file, dev_file = Path(pairs, "train.jsonl"), Path(pairs, "dev.jsonl")
    if not (train_file.is_file() and dev_file.is_file()):
        raise InputError(f"{pairs}: not a folder with train.jsonl and dev.jsonl; make one with `reduce pairs`")
    target = Path(output).resolve()
    checkpoint = target.with_name(f"{target.name}.checkpoint")
    if checkpoint.exists() and not resume:
        raise InputError(f"{checkpoint}: holds an unfinished run; add --resume, or delete it to start again")
    if resume and not checkpoint.exists() and Path(output, store.MANIFEST).exists():
        raise InputError(
            f"{output}: is finished, so there is nothing to resume; to train it further, give it as --model"
        )

    start = None if model is None else PointerModel.load(model)
    plan = make_plan(**settings) if start is None else _fitted_to(start, settings)
    if not plan.phases():
        raise InputError("there is no step to train: --steps is 0, and no coverage is to be added")
    vocabulary = start.vocabulary if start else count_vocabulary(train_file, plan)
    train, dev = (read_examples(file, vocabulary, plan) for file in (train_file, dev_file))

    from reducer.pointer.training.trainer import Trainer

    trainer = Trainer(plan, len(vocabulary), train, dev, device, report)
    try:
        trainer.run(checkpoint, start)
    except BaseException as error:
        if checkpoint.exists() and not isinstance(error, InputError):
            error.add_note("--resume carries on from the last checkpoint")
        raise
    search = Settings(max_steps=plan.max_target, max_source=plan.max_source, coverage_rule="training")
    weights = {name: weight.numpy() for name, weight in trainer.best.items()}
    PointerModel(trainer.architecture, weights, vocabulary, True, search).save(output)
    checkpoint.unlink(missing_ok=True)
    best = f"dev loss {trainer.progress.best_loss:.3f} at step {trainer.progress.best_step:,}"
    return f"{output}: {trainer.architecture}; {train.size:,} pairs; {best}"


def _fitted_to(start: PointerModel, given: dict[str, Any]) -> Plan:
    """A model that is trained further keeps its sizes, words and parts, and by default its lengths."""
    hidden, embedding, rows, pointer, coverage = start.architecture
    if rows != len(start.vocabulary) or not start.lower_case:
        raise InputError("--model must be lower-cased, as pairs are, and have a word for each of its rows")
    own: dict[str, Any] = {
        "hidden": hidden,
        "embedding": embedding,
        "words": rows,
        "network": "pointer" if pointer else "seq2seq",
    }
    for name, value in own.items():
        if given.get(name, value) != value:
            raise InputError(f"--{name} {given[name]} does not fit --model, which has {value}; leave it out")
    if coverage and given.get("coverage", "start") != "start":
        raise InputError(f"--coverage {given['coverage']} does not fit --model, which has coverage already")
    usual: dict[str, Any] = {"max_source": start.settings.max_source, "max_target": start.settings.max_steps}
    return make_plan(**usual | own | given | ({"coverage": "start"} if coverage else {}))
