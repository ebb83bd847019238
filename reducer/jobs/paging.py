"""The job behind `--format html`: reducing at every position of the page's slider."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from reducer.budget import Budget
from reducer.jobs.job import ParsedBlocks, formats_of, texts_of
from reducer.jobs.reducing import Reducing, plain
from reducer.result import Result
from reducer.subtitles.cues import ReducedCue
from reducer.views import page

_LENGTHS = ("max_cps", "max_words", "max_chars", "ratio")


@dataclass(frozen=True)
class Paging(Reducing):
    def frame(self) -> tuple[str, str]:
        own = next(
            (f"--{name.replace('_', '-')} {self.limits[name]:g}" for name in _LENGTHS if name in self.limits), ""
        )
        return page.frame(list(self._levels()), self._opening_level(), own)

    def lengths(self) -> list[dict[str, Any]]:
        return list(self._levels().values())

    def show(self, batch: ParsedBlocks, versions: list[list[Any]]) -> Iterable[str]:
        texts, levels = texts_of(batch), list(self._levels())
        topics = self.reducer().topic_words(texts, lines=self.lines, format=formats_of(batch))
        for text, words, *own in zip(texts, topics, *versions, strict=True):
            yield page.record(text, dict(zip(levels, map(_version, own), strict=True)), levels[0], words)

    def _levels(self) -> dict[str, dict[str, Any]]:
        """The limits that were asked for, and then those at each other position of the slider."""
        rest = {name: value for name, value in self.limits.items() if name not in (*_LENGTHS, "extend")}
        own = {self._opening_level(): self.limits}
        return own | {str(level): rest | {"ratio": level / 100} for level in page.LEVELS} | own

    def _opening_level(self) -> str:
        given = [name for name in _LENGTHS if name in self.limits]
        ratio = self.limits.get("ratio") if given else Budget().ratio
        return next((str(level) for level in page.LEVELS if level / 100 == ratio), page.OWN)


def _version(result: Result | ReducedCue) -> page.Version:
    if isinstance(result, Result):
        return page.Version(result.text, result.cuts, result.status)
    return page.Version(plain(result), result.cuts, result.problem or "ok")
