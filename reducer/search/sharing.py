"""Sharing a group's limit among its pieces: which stay, and how long each is, chosen together."""

from collections.abc import Sequence

import numpy as np

from native.search.sharing import DROPPED, Menu, share
from native.search.viterbi import survey
from reducer.scoring.scorer import Scores
from reducer.search.doubts import to_hazard
from reducer.search.limits import leeway
from reducer.search.stakes import Stakes, find_stakes
from reducer.task import Task
from reducer.text.rebuilding import tidied
from reducer.text.runs import indices_of_runs, sum_runs

Opinions = Sequence[tuple[Scores, np.ndarray]]  # scores, each with the pieces that they are for

_REGRET = 0.03  # the cost of a point of the scorer's
_RUINOUS = 1.0  # a hazard that a ratio is passed to avoid
# The choice is exact among so many pieces, for so many words. In a larger group those are the ones near the margin.
_EXACT_PIECES, _EXACT_WORDS = 128, 400


def share_limits(task: Task, opinions: Opinions) -> tuple[np.ndarray, np.ndarray]:
    """Each piece's limit, or DROPPED, and whether it is a share that a path is known to meet."""
    counts = task.groups[1:] - task.groups[:-1]
    shares, shared = np.maximum(task.limits.repeat(counts) - task.tolls, 0), np.zeros(len(task.wholes), np.bool_)
    crowded = np.flatnonzero((counts > 1) & (sum_runs(task.to_cut, task.groups) > 0))
    if not len(crowded):
        return shares, shared
    offered = task.to_cut & (counts > 1).repeat(counts)
    stakes = find_stakes(task, offered)
    menu = _menu(task, opinions, np.minimum(shares + 1, task.wholes + 1) * offered, stakes)

    for group in crowded.tolist():
        own, limit = np.arange(task.groups[group], task.groups[group + 1]), int(task.limits[group])
        if (foreign := int((task.wholes[own] + task.tolls[own]) @ ~offered[own])) < limit:
            limit -= foreign
        shares[own], pieces = DROPPED, own[offered[own]]
        _choose(task, menu, pieces, stakes, limit, shares)
        stays, prose = shares[pieces] != DROPPED, ~task.is_heading[pieces] | task.is_heading[pieces].all()
        shared[own] = stays[prose].any() and stays[stakes.needed[pieces]].all()
        if not shared[own[0]]:
            shares[pieces] = _last_resort(task, pieces, stakes, limit)
    return shares, shared


def _last_resort(task: Task, pieces: np.ndarray, stakes: Stakes, limit: int) -> np.ndarray:
    """No true sentence fits: the pieces that must stay, or else the story's first, get what there is."""
    must = stakes.needed[pieces]
    must[np.lexsort((task.outline.aside[pieces] > 0.5, task.is_uncut[pieces]))[0]] |= not must.any()
    if task.budget.ratio is None:
        return np.where(must, (limit - task.tolls[pieces]).clip(0) * (must.sum() == 1), DROPPED)
    units = (~stakes.tied[pieces]).cumsum()
    must = np.isin(units, units[must]) | (task.is_heading[pieces] & (task.gains[pieces] > 0))
    return np.where(must, task.wholes[pieces], DROPPED)


def tidied_for(task: Task, kept: np.ndarray) -> np.ndarray:
    """Where sentences are dropped, a quotation that is whole keeps its marks, whatever goes around it."""
    tidy = tidied(task.batch, kept)
    if task.budget.per != "sentence":
        cuts, spans = np.append(0, (~kept).cumsum()), task.quotations
        tidy[spans[cuts[spans[:, 0]] == cuts[spans[:, 1] + 1]]] = True
    return tidy


def _menu(task: Task, opinions: Opinions, sizes: np.ndarray, stakes: Stakes) -> Menu:
    """What each piece is worth at each length below its size."""
    outline, starts = task.outline, np.append(0, sizes.cumsum())
    values, words = np.empty(starts[-1]), np.diff(task.bounds)
    firmness = outline.firmness * stakes.hazard.repeat(words)
    worth = outline.worth + stakes.word.repeat(words) * task.lengths / task.word_length
    held = (worth * outline.substance.repeat(words) + firmness).astype(np.float32)
    is_final = task.budget.ratio is not None and task.budget.per == "document"  # a line's cuts are chosen again
    allowed = to_hazard(task.budget.risk_limit) if is_final else np.inf
    for scores, pieces in opinions:
        for some, lattice in scores.in_parts(pieces[sizes[pieces] > 0]):
            regret, hazard, kept = survey(lattice, task.lengths, sizes[some] - 1, held)
            broken = regret > scores.tuning.costs.broken * leeway(task, some).repeat(sizes[some])
            found = np.where(
                broken | (hazard > allowed),
                -np.inf,
                kept - stakes.hazard[some].repeat(sizes[some]) * hazard - _REGRET * regret,
            )
            values[indices_of_runs(starts[some], sizes[some])] = found
    values[task.is_uncut.repeat(sizes)] = -np.inf
    whole = np.flatnonzero(sizes > task.wholes)
    values[starts[whole] + task.wholes[whole]] = np.add.reduceat(held, task.bounds[:-1])[whole]
    values -= np.add.reduceat(firmness, task.bounds[:-1]).repeat(sizes)
    if is_final:
        values[values < -_RUINOUS * stakes.hazard.repeat(sizes)] = -np.inf
    return Menu(values + stakes.gains.repeat(sizes), starts, task.tolls)


def _choose(task: Task, menu: Menu, pieces: np.ndarray, stakes: Stakes, limit: int, shares: np.ndarray) -> None:
    parents, tied, exact = stakes.parents[pieces], stakes.tied[pieces], int(_EXACT_WORDS * task.word_length)
    above = np.where(parents < 0, -1, pieces.searchsorted(parents))
    if len(pieces) > _EXACT_PIECES or limit > exact:
        order, lengths = _rank(menu, pieces, above, tied, limit)
        used = (lengths + menu.tolls[pieces])[order].cumsum()
        # A piece is never parted from those tied to it.
        edges = np.append(np.flatnonzero(~tied[order]), len(order))
        sure = edges[edges.searchsorted(used.searchsorted(limit - exact // 2, "right"), "right") - 1]
        end = edges[min(edges.searchsorted(sure + _EXACT_PIECES), len(edges) - 1)]
        shares[pieces[order[:sure]]], limit = lengths[order[:sure]], limit - (used[sure - 1] if sure else 0)
        near, places = np.sort(order[sure:end]), np.full(len(pieces) + 1, -1)
        places[near] = np.arange(len(near))
        pieces, above, tied = pieces[near], places[above[near]], tied[near]
    found = share(menu, pieces, above, tied, min(limit, int((task.wholes[pieces] + menu.tolls[pieces]).sum())))
    shares[pieces] = DROPPED if found is None else found


def _rank(
    menu: Menu, pieces: np.ndarray, parents: np.ndarray, tied: np.ndarray, limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """The pieces' places, the best for its length first but each after its parent; and the length to give each."""
    sizes = menu.starts[pieces + 1] - menu.starts[pieces]
    firsts, cells = sizes.cumsum() - sizes, indices_of_runs(menu.starts[pieces], sizes)
    values, lengths = menu.values[cells], cells - menu.starts[pieces].repeat(sizes)

    def best_lengths(price: float) -> np.ndarray:
        profits = values - price * lengths
        return np.maximum.reduceat(lengths * (profits == np.maximum.reduceat(profits, firsts).repeat(sizes)), firsts)

    price = 0.0
    for _ in range(3):
        best = best_lengths(price)
        costs, worths = np.maximum(best + menu.tolls[pieces], 1), values[firsts + best]
        density = _inherited(worths.tolist(), costs.tolist(), parents.tolist(), tied.tolist())
        order = np.argsort(-density, kind="stable")
        margin = costs[order].cumsum().searchsorted(limit)
        price = max(density[order[margin]], 0.0) if margin < len(order) else 0.0
    return order, best


def _inherited(worths: list[float], costs: list[int], parents: list[int], tied: list[bool]) -> np.ndarray:
    """Worth for length. A piece is valued together with a better child, and never above its parent."""
    joined = [False] * len(parents)
    for item in reversed(range(len(parents))):
        if (up := parents[item]) >= 0 and (tied[item] or worths[item] / costs[item] > worths[up] / costs[up]):
            worths[up], costs[up], joined[item] = worths[up] + worths[item], costs[up] + costs[item], True
    density = [np.inf] * (len(parents) + 1)
    for item, up in enumerate(parents):
        density[item] = density[up] if joined[item] else min(density[up], worths[item] / costs[item])
    return np.array(density[:-1])
