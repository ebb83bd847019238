"""On a first run, another core compiles the kernels that this process will need last."""

import numpy as np

from lm.base.threads import usable_cores
from lm.model import LanguageModel
from native.guards.names import OFF
from native.guards.rules import apply_rules
from native.guards.sentence import Guards
from native.jit import compile_aside
from native.network.head import DOUBT
from native.search.lattice import empty_lattice
from native.search.viterbi import viterbi
from native.text.kinds import empty_units
from reducer.guards.rulebook import usual_strengths
from reducer.model.large import LargeNetwork
from reducer.model.saved import LargeModel
from reducer.scoring.junctions import Junctions
from reducer.search.paths import up_to
from reducer.text.accents import BUNDLED_NGRAMS
from reducer.text.alphabet import join_lines
from reducer.text.analysis import analyse
from reducer.text.rebuilding import Selection, build_results, tidied


def warm_up() -> None:
    if usable_cores() > 1:
        compile_aside(apply_rules, call_late_kernels)


def call_late_kernels() -> None:
    """The rules take longest, and need no text. By their end, the first process has compiled what reads one."""
    tags, flags, numbers = (np.empty(0, kind) for kind in (np.uint8, np.bool_, np.int64))
    reach = np.empty((OFF, 0), np.int64)
    guards = Guards(reach, reach, flags, flags, usual_strengths())
    apply_rules(join_lines([]), empty_units(0), tags, flags, numbers, numbers, guards, numbers)

    lattice = empty_lattice(numbers, numbers)
    viterbi(lattice, numbers, up_to(numbers), flags)

    batch, junctions = analyse(["Trời mưa"]), Junctions(LanguageModel.load(BUNDLED_NGRAMS))
    junctions.add_affinities(lattice, junctions.spell(batch), 0.0)
    kept = tidied(batch, np.ones(batch.bounds[-1], np.bool_))
    build_results(batch, Selection(kept, np.zeros(1, np.int64), [""], np.zeros(1, DOUBT)))
    LargeNetwork(LargeModel.load().network, 0.0, 1.0).read(batch, batch.bounds[:-1], batch.bounds[1:])
