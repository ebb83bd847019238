"""The job behind `-o short.docx`: one Word document, with the cuts as tracked changes."""

import time
from collections import Counter
from collections.abc import Sequence
from contextvars import copy_context
from pathlib import Path
from typing import Any

from lm.base.files import writing
from lm.base.threads import core_limit
from lm.errors import InputError
from reducer.formats.output import check_not_input
from reducer.formats.sources import Source, find_sources
from reducer.formats.word.document import open_document
from reducer.formats.word.writing import track_changes
from reducer.jobs.reducing import Reducing
from reducer.jobs.running import Summary
from reducer.prose.styled import STYLED
from reducer.subtitles.cues import Screen


def track(
    job: Reducing,
    files: Sequence[str],
    output: str,
    *,
    input_format: str | None = None,
    jobs: int | None = None,
    **rest: Any,
) -> Summary:
    started = time.perf_counter()
    _check_options(job, output, rest)
    source = _only_document(find_sources(files, input_format), output)
    check_not_input(output, [source.path, *job.model_files()])
    with open_document(source) as document, writing(output) as stream:
        # Word does not open a template, or a document with macros, under another kind's name.
        if (suffix := document.package.suffix) != Path(output).suffix.lower():
            raise InputError(f"{output}: {source.name} is a {suffix} file; end the output's name with {suffix}")
        lengths, context = [job.limits | {"lines": job.lines}], copy_context()
        context.run(core_limit.set, jobs)
        [[result]] = context.run(job.reducer().versions, [document.text], lengths, format=[STYLED])
        track_changes(document, result)
        document.package.save(stream)
    counts = Counter(result.statuses)
    counts.update(records=1, sentences=counts.total())
    counts.update(characters=len(document.text), characters_kept=len(result.text))
    return Summary(counts, time.perf_counter() - started, 0)


def _check_options(job: Reducing, output: str, rest: dict[str, Any]) -> None:
    given = {
        "--format": job.format,
        "--alternatives": job.limits.get("alternatives", 1) > 1,
        "--report": job.reports,
        "--field": rest.get("field", "text") != "text",
        "--limit-field": job.limit_field,
        "--resume": rest.get("resume"),
        "--scheduler": rest.get("scheduler"),
        **{f"--{name.replace('_', '-')}": name in job.limits for name in vars(Screen())},
    }
    for option in filter(given.get, given):
        raise InputError(f"{output}: {option} does not apply to a Word document with tracked changes; leave it out")


def _only_document(sources: Sequence[Source], output: str) -> Source:
    if len(sources) > 1:
        raise InputError(f"{output}: takes one Word document, not {len(sources):,} files; reduce them one at a time")
    if sources[0].format != "docx":
        raise InputError(f"{output}: only a Word document can take tracked changes, and {sources[0].name} is not one")
    return sources[0]
