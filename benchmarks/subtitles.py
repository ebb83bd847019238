"""How many fast cues are made to fit, and blind sheets of the passages whose words were cut or moved.

python benchmarks/subtitles.py FILES... [--sheets FOLDER]

A file whose name starts with one of LECTURES is a lecture, and any other is a film or a series. Once the sheets are
marked, `judged.py marks FOLDER SAMPLE` and `judged.py tally SAMPLE` give the share that is sound.
"""

import argparse
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import judged

from reducer import Reducer
from reducer.formats.block import refuse
from reducer.formats.reading import read_blocks
from reducer.formats.sources import SUBSTATION, find_sources
from reducer.result import any_of
from reducer.subtitles.cues import DEFAULT_EXTEND, Cue, ReducedCue
from reducer.subtitles.dialogue import find_subtitles
from reducer.subtitles.markup import shown
from reducer.subtitles.passages import find_passages
from reducer.subtitles.rolling import carried_lines

LECTURES = ("lecture", "lesson", "explainer")
COLUMNS = ("files", "subtitles", "fast", "fit by time alone", "by moving", "by cutting", "fit in all")


def count(cues: list[Cue], results: list[ReducedCue], max_cps: float) -> Counter[str]:
    """A line that is repeated over several cues counts once."""
    counts = Counter(files=1)
    for _, copies in find_subtitles(cues):
        result = results[copies[0].number]
        before, after = (speed or 0 for speed in result.speeds)
        counts.update(subtitles=1, fast=before > max_cps)
        if before > max_cps >= after:
            how = "by cutting" if result.cuts else "by moving" if "moved" in result.actions else "fit by time alone"
            counts.update([how, "fit in all"])
    return counts


def changed_passages(cues: list[Cue], results: list[ReducedCue], genre: str, name: str) -> Iterator[judged.Row]:
    subtitles = [] if carried_lines(cues) else find_subtitles(cues)
    for passage in find_passages([subtitle.cue for subtitle in subtitles], separate=False):
        numbers = [copies[0].number for _, copies in subtitles[passage.first : passage.first + len(passage.cues)]]
        own = [results[number] for number in numbers]
        if any({"cut", "moved"} & {*result.actions} for result in own):
            before, after = (
                " | ".join(" ".join(shown(each[number].text).split()) for number in numbers) for each in (cues, results)
            )
            cuts = [(number, *cut) for number in numbers for cut in results[number].cuts]
            row = {"genre": genre, "file": name, "cue": numbers[0] + 1, "text": before}
            # The cues of one sentence share its risk.
            judged.add(row, "cut" if cuts else "moved", after, cuts, "ok", any_of([*{each.risk for each in own}]))
            row["reductions"][0]["systems"]["all"] = next(iter(row["reductions"][0]["systems"].values()))
            yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--max-cps", type=float, default=17)
    parser.add_argument("--extend", type=float, default=DEFAULT_EXTEND)
    parser.add_argument("--max-risk", type=float)
    parser.add_argument("--effort", default="auto")
    parser.add_argument("--model")
    parser.add_argument("--sheets", type=Path, metavar="FOLDER")
    parser.add_argument("--sample", type=int, default=300, help="the most passages of each genre on the sheets")
    given = parser.parse_args()

    reducer, totals, rows = Reducer.load(given.model, effort=given.effort), defaultdict(Counter), defaultdict(list)
    options = {"max_cps": given.max_cps, "extend": given.extend, "max_risk": given.max_risk}
    reducer.reduce_cues([(0, 1, "Thật ra thì sáng mai cả nhà mình sẽ về quê.")], max_cps=17)  # loads the networks
    for path in given.files:
        genre, started = "lectures" if path.name.startswith(LECTURES) else "films and series", time.perf_counter()
        (block,) = read_blocks(find_sources(path), ["text"], "utf-8")
        cues = [record.cue for record in block.parse(refuse).records]
        step = 0.01 if block.format in SUBSTATION else 0.001
        results = reducer.reduce_cues(cues, move_words=True, rewrap=True, time_step=step, **options)
        totals[genre]["seconds"] += time.perf_counter() - started
        totals[genre].update(count(cues, results, given.max_cps))
        rows[genre] += changed_passages(cues, results, genre, path.name)

    print(f"| | {' | '.join(COLUMNS)} | passages changed | seconds |\n{'|---' * (len(COLUMNS) + 3)}|")
    for genre, counts in sorted(totals.items()):
        cells = [f"{counts[name]:,}" for name in COLUMNS[:3]]
        cells += [f"{counts[name]:,} ({counts[name] / max(counts['fast'], 1):.1%})" for name in COLUMNS[3:]]
        print(f"| {genre} | {' | '.join(cells)} | {len(rows[genre]):,} | {counts['seconds']:.1f} |")
    if given.sheets:
        drawn = (random.Random(0).sample(own, min(len(own), given.sample)) for own in rows.values())
        judged.write_sheets([row for own in drawn for row in own], given.sheets)


if __name__ == "__main__":
    main()
