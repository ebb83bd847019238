"""The second paper's method: a pointer network chooses the words, within the guards and the budget."""

from collections.abc import Callable
from functools import partial

import numpy as np

from lm.base.files import StrPath
from lm.errors import InputError
from native.hashing import build_table, find_all
from native.pointer.guided import Guide, SourceWords
from native.pointer.ids import UNKNOWN
from native.pointer.layers import Layers
from native.pointer.network import ForwardPass
from native.pointer.search import plan_batches, search
from native.search.lattice import empty_lattice
from native.text import kinds
from reducer.pointer.devices import cpu_seconds, placed
from reducer.pointer.model import PointerModel
from reducer.pointer.vocabulary import SPECIAL_WORDS
from reducer.result import OK
from reducer.scoring.scorer import Scorer, Scores, start_arcs
from reducer.scoring.viterbi import Viterbi
from reducer.search.method import Method
from reducer.task import Task, rounded_up
from reducer.text.alphabet import phrase_keys
from reducer.text.analysis import Batch
from reducer.text.rebuilding import Selection, tidied
from reducer.text.runs import sum_runs
from reducer.text.tables import tables

# The softmax is summed over so many of the commonest words, and the sentence's own.
SHORTLIST = 2048
# Networks learn to stop at a headline's length, so an output must use this share of its limit.
LEAST_USE = 0.8


class Pointer(Method):
    """Where no hypothesis will do, `fallback` chooses the cuts."""

    def __init__(
        self,
        folder: StrPath,
        device: str,
        fallback: Scorer,
        assessor: Callable[[], Viterbi],
        shortlist: int | None = SHORTLIST,
    ) -> None:
        super().__init__(fallback, assessor=assessor)
        self.flags_unasked = False
        self._model = model = PointerModel.load(folder)
        self._network = placed(model, device, shortlist)
        ids = np.arange(len(SPECIAL_WORDS), len(model.vocabulary))
        cased, folded = phrase_keys(tables().alphabet, model.vocabulary.words[len(SPECIAL_WORDS) :])
        self._cased_ids, self._folded_ids = build_table(cased, ids), build_table(folded, ids)

    def _select(self, task: Task, scores: Scores) -> Selection:
        if task.budget.alternatives > 1:
            raise InputError("--method pointer gives no --alternatives; use the default method")
        batch, default = task.batch, super()._select(task, scores)
        lengths, wholes, limits = _lengths_and_limits(task, default)
        # Where the default method finds that no true sentence fits, the network is not asked for one.
        failed = (default.status != OK).repeat(np.diff(task.sentence_pieces)) | (limits == 0)
        kept = np.ones(len(lengths), np.bool_)
        words = SourceWords(
            self._ids(batch),
            batch.words.key,
            lengths,
            batch.words.shape >= kinds.SYMBOL,
            np.diff(batch.word_tokens) > 1,
        )
        sizes = np.diff(task.bounds) * ((wholes > limits) & ~failed)
        beam = self._model.settings.beam

        def find_paths(layers: Layers) -> dict[int, list[int]]:
            return {
                piece: path
                for pieces in plan_batches(layers, sizes.tolist(), beam)
                for piece, path in zip(pieces, self._search(layers, task, words, np.array(pieces), limits), strict=True)
            }

        for piece, path in self._network.run(
            find_paths, cpu_seconds(self._network.cpu, beam * sizes.sum() / 2)
        ).items():
            failed[piece] = not path
            kept[task.bounds[piece] : task.bounds[piece + 1]] = False
            kept[path] = True

        gave_way = sum_runs(failed, task.sentence_pieces) > 0
        kept = np.where(gave_way.repeat(np.diff(batch.bounds)), default.kept, kept)
        methods = np.where(gave_way, self.scorer.name, "pointer").tolist()
        return Selection(tidied(batch, kept), default.status, methods)

    def _search(
        self, layers: Layers, task: Task, words: SourceWords, pieces: np.ndarray, limits: np.ndarray
    ) -> list[list[int]]:
        """The words that each piece keeps; none if no hypothesis will do. The network reads the whole of a piece."""
        settings, is_predicate = self._model.settings, task.batch.is_predicate
        lattice = empty_lattice(task.bounds[pieces], task.bounds[pieces + 1])
        start_arcs(task, lattice, np.zeros(len(words.ids), np.float32))
        guide = Guide(lattice, words, rounded_up(LEAST_USE * limits[pieces]), limits[pieces])
        sources = [words.ids[first:end] for first, end in zip(lattice.first, lattice.end, strict=True)]
        network = ForwardPass(layers, sources, settings.beam, settings.coverage_rule == "upstream")
        ranked = search(
            partial(guide.propose, network, settings.beam), len(pieces), settings.beam, 0, len(sources[0]) + 1
        )

        needs_predicate = sum_runs(is_predicate, task.bounds)[pieces] > 0
        best = []
        for place, hypotheses in enumerate(ranked):
            paths = (guide.path(place, hypothesis.choices) for hypothesis in hypotheses)
            best.append(next((path for path in paths if is_predicate[path].any() or not needs_predicate[place]), []))
        return best

    def _ids(self, batch: Batch) -> np.ndarray:
        """A word is looked up as typed if the model is cased, and otherwise in any case and tone placement."""
        ids = find_all(self._folded_ids, batch.words.key)
        if not self._model.lower_case:
            exact = find_all(self._cased_ids, batch.words.cased)
            ids = np.where(exact < 0, ids, exact)
        unknown, architecture = ids < 0, self._model.architecture
        _, numbers = np.unique(batch.words.key[unknown], return_inverse=True)
        ids[unknown] = architecture.rows + numbers if architecture.pointer else UNKNOWN
        return ids


def _lengths_and_limits(task: Task, default: Selection) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word's length, and each piece's whole length and limit. A ratio is a share of all words."""
    counts = np.diff(task.groups)
    if task.budget.ratio is not None and task.budget.per != "document":
        lengths, wholes = task.lengths, task.wholes
        # Rounding the running total, so that the shares of a group's pieces add up to the group's.
        before = wholes.cumsum() - wholes
        before -= np.append(before, 0)[task.groups[:-1]].repeat(counts)
        return (
            lengths,
            wholes,
            rounded_up(task.ratios * (before + wholes)) - rounded_up(task.ratios * before),
        )
    # Pieces that share a limit divide it as the default method did.
    uncut = sum_runs(~default.kept, task.bounds) == 0
    used = np.where(uncut, task.wholes, sum_runs(task.lengths * default.kept, task.bounds))
    return task.lengths, task.wholes, np.where((counts > 1).repeat(counts), used, task.limits.repeat(counts))
