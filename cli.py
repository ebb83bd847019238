"""The `reduce` command: parse, call, print. Imports wait inside each command, so that `--help` is quick."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

import click

from reducer.console import options
from reducer.console.group import Commands, note

main = Commands(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})


def given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def run_corpus(job: Any, files: tuple[str, ...], *, output: str | None, quiet: bool, **how: Any) -> None:
    from reducer.jobs.running import run

    print_summary(run(job, files, output, progress=not quiet, **how), wanted=not quiet and bool(files or output))


def print_summary(summary: Any, *, wanted: bool) -> None:
    if wanted or summary.flagged:
        note(summary)


@main.default_command
@options.shorten
def shorten(files: tuple[str, ...], report: str | None, check: bool, **rest: Any) -> None:
    """Shorten Vietnamese sentences, leaving them grammatical and true.

    FILES are text, Markdown, HTML, Word, JSON, JSONL, CSV, TSV, Excel, Parquet, SRT, WebVTT or ASS files, compressed
    or not, or folders. Without any, standard input is read. Each line in gives a line out.
    """
    from reducer.formats.sources import WORD
    from reducer.jobs import subtitling
    from reducer.jobs.paging import Paging
    from reducer.jobs.reducing import Reducing
    from reducer.subtitles.cues import split_options

    main.explain_missing(files)
    names = "ratio", "max_words", "max_chars", "max_cps", "line_width", "max_lines", "per", "keep"
    limits = given({name: rest.pop(name) for name in (*names, "extend", "max_risk", "alternatives")})
    split_options(limits)
    to_file = rest["output"] not in (None, "-")
    colour = not to_file and sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    how = {name: rest.pop(name) for name in ("lines", "format", "method", "model", "lm", "device", "effort")}
    how["limit_field"] = rest.pop("limit_field")
    kind = Paging if how["format"] == "html" else Reducing
    job, output = kind(limits, colour=colour, reports=bool(report), **how), rest["output"]
    failures = 0
    with subtitling.reporting(report, files, output, resume=rest["resume"]) as rows:
        if check:
            failures = subtitling.check(job, files, rows, click.echo, **rest)
            if not rest["quiet"]:
                note(f"{failures:,} to mend" if failures else "nothing breaks the limits")
        elif subtitling.wants_folder(job, files, output, rest["input_format"]):
            summary, failures = subtitling.fit_folder(job, files, rows, **rest)
            if summary.counts["files"]:
                print_summary(summary, wanted=not rest["quiet"])
        elif (output or "").lower().endswith(tuple(WORD)):
            from reducer.jobs.tracking import track

            print_summary(track(job, files, rest.pop("output"), **rest), wanted=not rest["quiet"])
        else:
            run_corpus(job, files, report=rows, **rest)
    if failures:
        sys.exit(1)


@main.command()
@options.explain
def explain(sentence: str) -> None:
    """Show a sentence's words, tags and cues, and the rules that guard it.

    To ask about one cut, write it [-so-] in SENTENCE.
    """
    from reducer.views import explaining

    click.echo(explaining.explain(sentence))


@main.command()
@options.segment
def segment(files: tuple[str, ...], tags: bool, lines: bool, format: str | None, **rest: Any) -> None:
    """Split text into sentences and words.

    Writes a sentence per line, with the syllables of a word joined by _. Records gain the field `segmented`.
    """
    from reducer.jobs.job import Segmenting

    run_corpus(Segmenting(tags, lines, format), files, **rest)


@main.command("train-lm")
@options.train_lm
def train_lm_command(files: tuple[str, ...], output: str, quiet: bool, **how: Any) -> None:
    """Train a KenLM n-gram model, for --lm or for KenLM itself.

    FILES hold raw text, which is segmented on the way, or --segmented text.
    """
    from reducer.ngrams import train_lm

    summary = train_lm(files, output, show_progress=not quiet and sys.stderr.isatty(), **how)
    for message in summary.notes if quiet else [*summary.notes, f"{output}: {summary}"]:
        note(message)


@main.command()
@options.score
def score(files: tuple[str, ...], output: str | None, plot: str | None, quiet: bool, **rest: Any) -> None:
    """Score text with an n-gram model, or filter it by perplexity.

    Records gain `perplexity`, `words` and `unknown`. A plain line gives its log10 probability, its number of words and
    the number that the model lacks; with a threshold, the lines that pass are written instead.
    """
    from reducer.jobs.scoring import Scoring, score_corpus
    from reducer.ngrams.filtering import Thresholds

    thresholds = Thresholds(rest.pop("min_perplexity"), rest.pop("max_perplexity"))
    job = Scoring(thresholds=thresholds, **{name: rest.pop(name) for name in ("lm", "segmented", "lines", "format")})
    summary = score_corpus(job, files, output, plot=plot, progress=not quiet, **rest)
    print_summary(summary, wanted=not quiet)


@main.command("map-lm")
@options.map_lm
def map_lm(model: str, output: str) -> None:
    """Convert an n-gram model to the form that loads at once.

    MODEL is an ARPA file or a KenLM binary.
    """
    from lm.base.store import check_replaceable
    from lm.formats.mapped import KIND
    from lm.model import LanguageModel

    check_replaceable(output, KIND)
    LanguageModel.load(model).save(output)


@main.command("train-topics")
@options.train_topics
def train_topics_command(files: tuple[str, ...], output: str, **how: Any) -> None:
    """Count topic words in your own collection.

    FILES are a folder with a folder of documents for each topic, or records with a text and a topic.
    """
    from reducer.topics.training import train_topics

    note(train_topics(files, output, **how))


@main.command()
@options.train
def train(files: tuple[str, ...], output: str, **how: Any) -> None:
    """Adapt the default method to your house style.

    FILES are records (JSONL, a table or Parquet), each with a sentence and your reduction of it.
    """
    from reducer.training.adapting import adapt

    note(adapt(files, output, **how))


@main.command()
@options.pairs
def pairs(files: tuple[str, ...], output: str, no_filter: bool, **how: Any) -> None:
    """Mine training pairs from news articles.

    FILES are records (JSONL, a table or Parquet) with a title and a sapo (the lead). Prints what each rule dropped.
    """
    from reducer.pointer.training.pairs import NO_FILTER, Filter, make_pairs

    usual = vars(NO_FILTER if no_filter else Filter())
    rules = Filter(**usual | given({name: how.pop(name) for name in usual}))
    click.echo(make_pairs(files, output, rules, **how))


@main.command("train-pointer")
@options.train_pointer
def train_pointer_command(pairs: str, output: str, quiet: bool, **how: Any) -> None:
    """Train a pointer network, for --method pointer and decode.

    PAIRS is a folder written by `reduce pairs`. Options override the preset, whose paper values are in brackets.
    """
    from reducer.pointer.training.running import train_pointer

    summary = train_pointer(pairs, output, report=None if quiet else note, **given(how))
    if not quiet:
        note(summary)


@main.command("import")
@options.import_checkpoint
def import_command(checkpoint: str, vocab: str, output: str, **how: Any) -> None:
    """Import a pointer_summarizer checkpoint.

    Writes a model folder, and runs nothing from the checkpoint.
    """
    from reducer.pointer.importing import import_checkpoint

    note(import_checkpoint(checkpoint, vocab, output, **given(how)))


@main.command()
@options.decode
def decode(files: tuple[str, ...], model: str, device: str, format: str | None, output: str | None, **how: Any) -> None:
    """Run a bare pointer network.

    A line of tokens in gives a line of tokens out. Search options default to those that the model records.
    """
    from reducer.formats.naming import check_name, promised_format
    from reducer.formats.output import write_lines
    from reducer.formats.reading import read_texts
    from reducer.pointer.decoding import Decoder

    records = promised_format(output) in ("jsonl", "parquet", "xlsx")
    format = format or ("jsonl" if records else "text")
    if not (records and format == "jsonl"):
        check_name(output, format)
    decoder, cut, missed = Decoder.load(model, device), 0, 0
    texts = read_texts(files, field=how.pop("field"), encoding=how.pop("encoding"))

    def lines() -> Iterator[str]:
        nonlocal cut, missed
        for decoded in decoder.decode(texts, **given(how)):
            cut += decoded.cut > 0
            missed += decoded.near_misses
            yield decoded.to_json() if format == "jsonl" else decoded.text

    write_lines(lines(), output, [*(files or ["-"]), model])
    if missed:
        note(f"{missed:,} tokens are unknown only for their case, Unicode form or no-break spaces; decode mends none")
    if cut:
        note(f"{cut:,} sources were longer than --max-source, and their ends were not read")


@main.command()
@options.evaluate
def evaluate(outputs: tuple[str, ...], format: str, plot: str | None, resamples: int, seed: int, **how: Any) -> None:
    """Score reductions with ROUGE.

    Each of OUTPUTS is one system's, with a line or record for each of the references'.
    """
    from reducer.evaluation import reports, rouge
    from reducer.evaluation.systems import Files

    if plot:
        reports.check_plot(plot)
    files = Files(outputs or ["-"], **how)
    systems = rouge.evaluate(files.rows(), files.names, resamples=resamples, seed=seed)
    print_systems(systems, format, reports.rouge_table)
    if plot:
        reports.plot(systems, plot)


@main.command()
@options.sheet
def sheet(outputs: tuple[str, ...], output: str, sample: int, seed: int, **how: Any) -> None:
    """Write a blind sheet for people to judge.

    Each of OUTPUTS is one system's. The key that names them is written beside the sheet.
    """
    from reducer.evaluation.judging import make_sheet
    from reducer.evaluation.systems import Files

    note(make_sheet(Files(outputs or ["-"], **how), output, sample=sample, seed=seed))


@main.command()
@options.tally
def tally(sheets: tuple[str, ...], key: str, format: str, encoding: str) -> None:
    """Add up the marks in filled sheets.

    Each of SHEETS is one judge's copy.
    """
    from reducer.evaluation import judging, reports

    print_systems(judging.tally(key, sheets, encoding=encoding), format, reports.judging_table)


def print_systems(systems: list[dict[str, Any]], format: str, table: Callable[[Any], str]) -> None:
    click.echo(table(systems) if format == "text" else "\n".join(map(json.dumps, systems)))
