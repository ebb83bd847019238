"""The job behind `--format html`: reducing at every position of the page's slider."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from reducer.budget import LENGTHS
from reducer.formats.subtitles import SubtitleBlock
from reducer.jobs.job import ParsedBlocks, formats_of, texts_of
from reducer.jobs.reducing import Reducing
from reducer.subtitles.cues import split_options
from reducer.views import page

_LENGTHS = ("max_cps", *LENGTHS)
_ALTERNATIVES = 3


@dataclass(frozen=True)
class Paging(Reducing):
    def frame(self) -> tuple[str, str]:
        unit, length = self._asked()
        per = self.limits.get("per", "sentence")
        return page.frame({"levels": list(self._levels()), "unit": unit, "length": length, "per": per})

    def lengths(self) -> list[dict[str, Any]]:
        return list(self._levels().values())

    def show(self, batch: ParsedBlocks, versions: list[list[Any]]) -> Iterable[str]:
        from reducer.views.page.cues import CueSheet
        from reducer.views.page.files import describe_block
        from reducer.views.page.prose import ProseSheet

        (block, parsed), (budget, screen) = batch[0], split_options(self.limits | {"lines": self.lines})
        topics = self.reducer().topics
        if isinstance(block, SubtitleBlock):
            data = CueSheet(block, parsed.records, budget, screen).data(versions, topics)
        else:
            limits = [limit[:2] for limit in self._own_limits(batch)] or [self._asked()] * len(versions[0])
            data = ProseSheet(texts_of(batch), formats_of(batch), budget).data(versions, limits, topics)
        yield page.sheet(data, [describe_block(*pair) for pair in batch])

    def _reduce(self, batch: ParsedBlocks, lengths: list[dict[str, Any]], output_format: str) -> list[Any]:
        if self.method != "pointer" and not isinstance(batch[0][0], SubtitleBlock):
            lengths = [{"alternatives": _ALTERNATIVES} | lengths[0], *lengths[1:]]
        return super()._reduce(batch, lengths, output_format)

    def _levels(self) -> dict[str, dict[str, Any]]:
        """The limits that were asked for, and then those at each other position of the slider."""
        rest = {name: value for name, value in self.limits.items() if name not in (*_LENGTHS, "extend", "alternatives")}
        opening = next((str(level) for level in page.LEVELS if self._asked() == ("ratio", level / 100)), page.OWN)
        own = {opening: self.limits}
        return own | {str(level): rest | {"ratio": level / 100} for level in page.LEVELS} | own

    def _asked(self) -> tuple[str, Any]:
        """The unit and the length, which is None if each record has its own."""
        budget, screen = split_options(self.limits)
        if self.limit_field:
            return budget.unit, None
        return ("max_cps", screen.max_cps) if screen.max_cps else (budget.unit, budget.length)
