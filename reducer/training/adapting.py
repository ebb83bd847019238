"""Adapting a model to a house style, from pairs of a sentence and its reduction."""

from collections.abc import Sequence
from dataclasses import replace

from lm.base import store
from lm.base.files import StrPath
from lm.errors import InputError
from lm.model import LanguageModel
from reducer.extras import require
from reducer.formats.reading import read_records
from reducer.model.network import knows_hazards
from reducer.model.saved import Model
from reducer.scoring.junctions import Junctions
from reducer.scoring.viterbi import Viterbi
from reducer.task import PIECE_WORDS
from reducer.text.accents import BUNDLED_NGRAMS
from reducer.training.examples import from_pairs

_EPOCHS, _REWARD_SAMPLE = 4, 500


def adapt(
    paths: Sequence[StrPath],
    output: StrPath,
    *,
    field: str = "text",
    reduced_field: str = "reduced",
    encoding: str = "utf-8",
    model: StrPath | None = None,
    epochs: int | None = None,
    device: str = "auto",
) -> str:
    """Save a copy of `model` (by default the bundled one) fine-tuned on the pairs. Returns a summary."""
    require("torch", "train", "training")
    store.check_replaceable(output, "deletion")
    base = Model.load(model)
    pairs = list(read_records(paths, fields=[field, reduced_field], encoding=encoding))
    examples = from_pairs([text for text, _ in pairs], [[reduced] for _, reduced in pairs], base.tuning.terms.style)
    examples = [example for example in examples if example.kept.shape[1] <= PIECE_WORDS]
    if not examples:
        raise InputError(
            f"{', '.join(map(str, paths))}: no record's {reduced_field!r} is its {field!r} with words deleted"
        )

    from reducer.training.distilling import fine_tune
    from reducer.training.loop import torch_device
    from reducer.training.student import Student
    from reducer.training.tuning import fit_rewards

    student = Student.from_arrays(base.network)
    network = fine_tune(student, examples, epochs or _EPOCHS, device=torch_device(device)).to_arrays()
    if not knows_hazards(base.network):  # and pairs cannot teach them
        network = {name: network[name] for name in base.network}
    adapted = replace(base, network=network, own_style=True)
    scorer = Viterbi(adapted, base.topics, Junctions(LanguageModel.load(BUNDLED_NGRAMS)))
    sample = [example.text for example in examples[:: -(-len(examples) // _REWARD_SAMPLE)]]
    replace(adapted, tuning=base.tuning._replace(rewards=fit_rewards(scorer, sample))).save(output)
    left_out = len(pairs) - len(examples)
    return f"{output}: trained on {len(examples):,} pairs; {left_out:,} left out as rewritten, empty or too long"
