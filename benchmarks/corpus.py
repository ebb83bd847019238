"""Time the command against the API, one job against several, and its memory on a small and a large corpus.

    python benchmarks/corpus.py SENTENCES [--field NAME] [--lines N] [--jobs N]

SENTENCES is any input that `reduce` reads; it is repeated if it holds too few texts. Linux only.
"""

import filecmp
import os
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import click

from reducer import Reducer
from reducer.formats.reading import read_texts
from reducer.text.segmenting import segment

# The peak is read at exit from /proc: the one in `rusage` would start from this benchmark's own.
_REPORT_PEAK = "[line.split()[1] for line in open('/proc/self/status') if 'VmHWM' in line][0]"
_COMMAND = f"import atexit; atexit.register(lambda: print({_REPORT_PEAK})); from cli import main; main()"


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def command(*arguments: object) -> tuple[float, float]:
    """Seconds from start to exit, and the main process's peak memory in MB."""
    started = time.perf_counter()
    process = subprocess.run([sys.executable, "-c", _COMMAND, *map(str, arguments)], capture_output=True, text=True)
    if process.returncode:
        raise click.ClickException(process.stderr)
    return time.perf_counter() - started, int(process.stdout.split()[-1]) / 1024


def compare(name: str, arguments: list[str], api: Callable[[], object], folder: Path, jobs: int) -> None:
    def run(source: str, count: int) -> tuple[float, float]:
        return command(*arguments, "-q", "--jobs", count, folder / source, "-o", folder / f"{source}.{count}")

    start_up = min(run("one", 1)[0] for _ in range(3))
    in_api = seconds(api)
    (alone, peak), (together, _) = run("all", 1), run("all", jobs)
    tenth_peak = run("tenth", 1)[1]
    if not filecmp.cmp(folder / "all.1", folder / f"all.{jobs}", shallow=False):
        raise click.ClickException(f"{name}: {jobs} jobs gave other bytes than one")
    print(
        f"| {name} | {start_up:.2f} s | {in_api:.1f} s "
        f"| {alone:.1f} s ({in_api / alone:.0%}; {in_api / (alone - start_up):.0%}) "
        f"| {together:.1f} s ({alone / together:.2f}x; {(alone - start_up) / (together - start_up):.2f}x) "
        f"| {tenth_peak:.0f} MB, {peak:.0f} MB |",
        flush=True,
    )


@click.command(help=__doc__)
@click.argument("sentences")
@click.option("--field", default="text")
@click.option("--lines", default=200_000)
@click.option("--jobs", default=len(os.sched_getaffinity(0)))
@click.option("--only", type=click.Choice(["viterbi", "paper", "segment"]), multiple=True)
def main(sentences: str, field: str, lines: int, jobs: int, only: tuple[str, ...]) -> None:
    texts = [" ".join(text.split()) for text in islice(cycle(read_texts([sentences], field=field)), lines)]
    print(f"{lines:,} lines, {sum(map(len, texts)) / lines:.0f} characters each")
    print(f"--help: {min(command('--help')[0] for _ in range(5)):.2f} s\n")
    print("In brackets: the ratio for the whole run, then without start-up.\n")
    print(f"| job | one line | API | command (share of API's rate) | {jobs} jobs (gain) | peak at a tenth, at all |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, count in ("one", 1), ("tenth", lines // 10), ("all", lines):
            (folder / name).write_text("".join(text + "\n" for text in texts[:count]), encoding="utf-8")
        for name in only or ("viterbi", "paper", "segment"):
            api = _api(name)
            api(texts[:1000])
            arguments = ["segment"] if name == "segment" else ["--method", name]
            compare(name, arguments, lambda api=api: api(texts), folder, jobs)


def _api(name: str) -> Callable[[list[str]], object]:
    if name == "segment":
        return segment
    reducer = Reducer.load(method=name)
    return lambda texts: deque((result.text for result in reducer.reduce_many(texts)), maxlen=0)


if __name__ == "__main__":
    main()
