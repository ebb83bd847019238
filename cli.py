"""The `reduce` command: parse, call, print. Imports wait inside each command, so that `--help` is quick."""

import atexit
import difflib
import functools
import gc
import io
import json
import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

import click

from lm.errors import InputError
from reducer.text.controls import visible

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
INTERRUPTED, CLOSED_PIPE, TERMINATED = 130, 141, 143  # as shells report these signals


class Commands(click.Group):
    """Runs `shorten` unless the first argument names a command, and reports each error in one line."""

    def main(self, *args: Any, **kwargs: Any) -> NoReturn:
        for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
            if getattr(sys, name) is None:  # closed by the caller
                setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        for stream in sys.stdout, sys.stderr:
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="surrogateescape")
        logging.getLogger("reducer").handlers = [Notes()]
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))  # so that temporary files are removed
        # Collecting among numba's many objects, during imports and again at exit, would cost a fifth of a short run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        try:
            sys.exit(super().main(*args, **{"prog_name": "reduce", **kwargs, "standalone_mode": False}))
        except click.ClickException as error:
            fail(error.format_message(), error.exit_code)

    def make_context(self, info_name: str | None, args: list[str], parent: Any = None, **extra: Any) -> click.Context:
        if not args or args[0] not in self.commands:
            explain_missing(args)
            return shorten.make_context(info_name, args, parent, **extra)
        if len(args) == 1 and os.path.isfile(args[0]):
            note(f"running the command `{args[0]}`; to reduce the file of that name, write ./{args[0]}")
        return super().make_context(info_name, args, parent, **extra)

    def invoke(self, ctx: click.Context) -> None:
        try:
            if ctx.command is shorten:
                shorten.invoke(ctx)
            else:
                super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would fail too
            sys.exit(CLOSED_PIPE)
        except KeyboardInterrupt as error:
            fail("interrupted", INTERRUPTED, error)
        except InputError as error:
            fail(str(error), 1)
        except OSError as error:
            fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error), 1, error)
        except MemoryError:
            fail("out of memory", 1)


class DefaultCommand(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        main.format_commands(ctx, formatter)


def note(message: object) -> None:
    click.echo(f"reduce: {visible(str(message))}", err=True)


class Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def fail(message: str, status: int, error: BaseException | None = None) -> NoReturn:
    note(" ".join("; ".join([message, *getattr(error, "__notes__", [])]).splitlines()))
    sys.exit(status)


def explain_compiling() -> None:
    """Say once why this run is slow, if it turns out to be the first."""
    from native.jit import compile_listeners

    compile_listeners[:] = [functools.cache(lambda: note("first run: compiling; later runs will start at once"))]


def utf8(argument: str) -> str:
    """Under the C locale, Python hands over an argument's bytes undecoded."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8")


def file_name(argument: str) -> str:
    if not os.path.basename(argument) or os.path.isdir(argument):
        raise ValueError(f"{argument!r} must name a file, not a directory")
    return argument


def counts(argument: str) -> list[int]:
    return [int(count) for count in argument.replace(",", " ").split()]


def explain_missing(arguments: Sequence[str]) -> None:
    """Refuse a first file that does not exist and was probably meant as a command, or as the text itself."""
    if not arguments or arguments[0].startswith("-") or os.path.exists(name := arguments[0]):
        return
    if name in main.commands:
        raise click.UsageError(f"{name}: no such file; a command goes first, as in `reduce {name} [OPTIONS]`")
    if "." not in name and (close := difflib.get_close_matches(name, main.commands, n=1)):
        raise click.UsageError(f"{name}: no such file or command; did you mean `reduce {close[0]}`?")
    if len(name.split()) > 3 and not os.path.splitext(name)[1].strip("."):
        raise click.UsageError(f'{name}: no such file; to reduce a sentence, write echo "..." | reduce')


def given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def options(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda wrapped, add: add(wrapped), reversed(decorators), command)


def named_field(option: str, default: str, description: str) -> Decorator:
    return click.option(option, type=utf8, default=default, show_default=True, metavar="NAME", help=description)


def planned(option: str, kind: type, description: str) -> Decorator:
    """An option of `train-pointer`, whose default is the preset's."""
    return click.option(option, type=kind, metavar="N" if kind is int else "X", help=description)


files_argument = click.argument("files", nargs=-1)
field_option = named_field("--field", "text", "The JSONL field or table column.")
encoding_option = click.option(
    "--encoding", default="utf-8", metavar="NAME", help="Of input without a byte-order mark.  [default: utf-8]"
)
lines_option = click.option("--lines", is_flag=True, help="Take each line as exactly one sentence.")
segmented_option = click.option(
    "--segmented", is_flag=True, help="A line is a sentence, and its tokens are taken exactly as they stand."
)
quiet_option = click.option("-q", "--quiet", is_flag=True, help="Show no progress and no summary.")
device_option = click.option(
    "--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", help="Where a pointer network runs."
)
output_option = click.option(
    "-o", "--output", type=file_name, metavar="FILE", help="Write here; the file appears only when complete."
)
model_output_option = click.option("-o", "--output", required=True, metavar="DIR", help="The model folder to write.")
search_options = options(
    click.option("--beam", type=int, metavar="N", help="Width of the beam.  [default: 4]"),
    click.option("--min-steps", type=int, metavar="N", help="Fewest tokens in an output.  [default: 3]"),
    click.option("--max-steps", type=int, metavar="N", help="Most tokens in an output.  [default: 25]"),
    click.option("--max-source", type=int, metavar="N", help="Tokens of a source that are read.  [default: 50]"),
    click.option(
        "--coverage-rule",
        type=click.Choice(["upstream", "training"]),
        help="Update coverage as pointer_summarizer decodes, or as it trains.  [default: upstream]",
    ),
)
input_options = options(
    encoding_option,
    click.option(
        "--input-format",
        type=click.Choice(["text", "jsonl", "csv", "tsv", "srt", "vtt"]),
        help="Where the name does not tell it.",
    ),
    click.option("--skip-bad", is_flag=True, help="Report bad records and go on without them."),
)
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="For what is drawn at random."
)
table_format_option = click.option(
    "--format", type=click.Choice(["text", "json"]), default="text", help="json gives a line for each system."
)
systems_options = options(
    click.argument("outputs", nargs=-1),
    named_field("--field", "reduced", "Where OUTPUTS are records, their field."),
    named_field("--reference-field", "reference", "The same for --reference; it may hold a list."),
    named_field("--source-field", "text", "The same for --source."),
    encoding_option,
)
corpus_options = options(
    output_option,
    field_option,
    input_options,
    click.option(
        "-j", "--jobs", type=click.IntRange(1, 512), metavar="N", help="Workers.  [default: all cores on large input]"
    ),
    click.option("--resume", is_flag=True, help="Carry on an interrupted run with the same -o."),
    click.option("--scheduler", metavar="ADDRESS", help="Run the batches on this Dask cluster."),
    quiet_option,
)


def run_corpus(job: Any, files: tuple[str, ...], *, output: str | None, quiet: bool, **how: Any) -> None:
    from reducer.jobs.running import run

    explain_compiling()
    summary = run(job, files, output, progress=not quiet, **how)
    if summary.flagged or (not quiet and (files or output)):
        note(summary)


@click.group(cls=Commands, context_settings=SETTINGS)
def main() -> None:
    pass


@click.command(cls=DefaultCommand, context_settings=SETTINGS)
@files_argument
@click.option("--ratio", type=float, metavar="R", help="Keep this share of the topic words.  [default: 0.6]")
@click.option("--max-words", type=int, metavar="N", help="Keep at most N words (syllables).")
@click.option("--max-chars", type=int, metavar="N", help="Keep at most N characters, spaces included.")
@click.option("--max-cps", type=float, metavar="N", help="Shorten subtitles to N characters a second.")
@click.option("--line-width", type=int, metavar="N", help="Of a shortened cue, in characters.  [default: 42]")
@click.option("--max-lines", type=int, metavar="N", help="Of a shortened cue.  [default: 2]")
@click.option(
    "--per",
    type=click.Choice(["sentence", "line"]),
    default="sentence",
    help="What the length applies to.  [default: sentence]",
)
@click.option("--keep", type=utf8, multiple=True, metavar="PHRASE", help="Never cut this phrase. Repeatable.")
@lines_option
@click.option(
    "--method",
    type=click.Choice(["viterbi", "paper", "pointer"]),
    default="viterbi",
    help="How the cuts are chosen.  [default: viterbi]",
)
@click.option("--model", type=os.path.abspath, metavar="DIR", help="A model folder, in place of the bundled one.")
@click.option("--lm", type=os.path.abspath, metavar="FILE", help="A KenLM model, in place of the bundled one.")
@device_option
@click.option(
    "--format",
    type=click.Choice(["text", "jsonl", "diff", "html"]),
    help="diff and html show the cuts.  [default: as the input]",
)
@corpus_options
@click.version_option(package_name="reduce", prog_name="reduce")
def shorten(
    files: tuple[str, ...],
    lines: bool,
    method: str,
    model: str | None,
    lm: str | None,
    device: str,
    format: str | None,
    **rest: Any,
) -> None:
    """Shorten Vietnamese sentences, leaving them grammatical and true.

    FILES are text, JSONL, CSV, TSV, SRT or WebVTT files, compressed or not, or folders of text. Without any, standard
    input is read. Each line in gives a line out.
    """
    from reducer.jobs.reducing import Reducing
    from reducer.subtitles.cues import split_options

    explain_missing(files)
    names = "ratio", "max_words", "max_chars", "max_cps", "line_width", "max_lines", "per", "keep"
    limits = given({name: rest.pop(name) for name in names})
    split_options(limits)
    to_file = rest["output"] not in (None, "-")
    colour = not to_file and sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    run_corpus(Reducing(limits, lines, format, method, model, lm, device, colour, to_file), files, **rest)


@main.command()
@files_argument
@click.option("--tags", is_flag=True, help="Write each word as word/TAG.")
@lines_option
@corpus_options
def segment(files: tuple[str, ...], tags: bool, lines: bool, **rest: Any) -> None:
    """Split text into sentences and words.

    Writes a sentence per line, with the syllables of a word joined by _.
    """
    from reducer.jobs.job import Segmenting

    run_corpus(Segmenting(tags, lines), files, **rest)


@main.command("train-lm")
@files_argument
@click.option("-o", "--output", required=True, metavar="FILE", help="The ARPA file; .gz, .xz or .bz2 compresses it.")
@click.option("--order", type=int, default=3, metavar="N", help="The longest n-grams, from 1 to 6.  [default: 3]")
@segmented_option
@lines_option
@click.option(
    "--prune", default="", type=counts, metavar="N,N,...", help="By order, drop n-grams seen at most this often."
)
@click.option("--max-vocabulary", type=int, metavar="N", help="Keep only the N commonest words.")
@click.option("--vocabulary", "vocabulary_file", metavar="FILE", help="Keep only the words in this file.")
@click.option("--mapped", is_flag=True, help="Write a folder that loads at once, in place of ARPA.")
@click.option("--memory", metavar="SIZE", help="Use at most this much memory, such as 500M or 4G.")
@click.option("--temp-dir", metavar="DIR", help="For temporary files.  [default: the output's folder]")
@click.option("-j", "--jobs", type=click.IntRange(1, 512), metavar="N", help="Threads.  [default: all cores]")
@field_option
@encoding_option
@quiet_option
def train_lm_command(files: tuple[str, ...], output: str, quiet: bool, **how: Any) -> None:
    """Train a KenLM n-gram model, for --lm or for KenLM itself.

    FILES hold raw text, which is segmented on the way, or --segmented text.
    """
    from reducer.ngrams import train_lm

    explain_compiling()
    summary = train_lm(files, output, show_progress=not quiet and sys.stderr.isatty(), **how)
    for message in summary.notes if quiet else [*summary.notes, f"{output}: {summary}"]:
        note(message)


@main.command()
@files_argument
@click.option("--lm", required=True, metavar="FILE", help="An ARPA file, a KenLM binary or a mapped model.")
@segmented_option
@lines_option
@field_option
@encoding_option
def score(files: tuple[str, ...], lm: str, **how: Any) -> None:
    """Score text with an n-gram model.

    Writes for each line its log10 probability, its number of words and the number that the model lacks. The
    perplexity goes to standard error.
    """
    from reducer.ngrams import score_files

    explain_compiling()
    note(score_files(lm, files, sys.stdout, **how))


@main.command("map-lm")
@click.argument("model")
@click.option("-o", "--output", required=True, metavar="DIR", help="The folder to write, for --lm.")
def map_lm(model: str, output: str) -> None:
    """Convert an n-gram model to the form that loads at once.

    MODEL is an ARPA file or a KenLM binary.
    """
    from lm.base.store import check_replaceable
    from lm.model import LanguageModel

    explain_compiling()
    check_replaceable(output)
    LanguageModel.load(model).save(output)


@main.command("train-topics")
@files_argument
@model_output_option
@field_option
@named_field("--topic-field", "topic", "The field naming the topic.")
@click.option(
    "--by-topic/--pooled", default=True, help="Score a text by its own topic's counts, or by all.  [default: by-topic]"
)
@click.option("--model", metavar="DIR", help="Take everything else from this model.  [default: the bundled one]")
@encoding_option
def train_topics_command(files: tuple[str, ...], output: str, **how: Any) -> None:
    """Count topic words in your own collection.

    FILES are a folder with a folder of documents for each topic, or records with a text and a topic.
    """
    from reducer.topics.training import train_topics

    explain_compiling()
    note(train_topics(files, output, **how))


@main.command()
@files_argument
@model_output_option
@field_option
@named_field("--reduced-field", "reduced", "Your reduction's field.")
@click.option("--model", metavar="DIR", help="Start from this model.  [default: the bundled one]")
@click.option("--epochs", type=click.IntRange(min=1), metavar="N", help="Passes over the pairs.")
@encoding_option
def train(files: tuple[str, ...], output: str, **how: Any) -> None:
    """Adapt the default method to your house style.

    FILES are JSONL, CSV or TSV records, each with a sentence and your reduction of it.
    """
    from reducer.training.adapting import adapt

    explain_compiling()
    note(adapt(files, output, **how))


@main.command()
@files_argument
@click.option("-o", "--output", required=True, metavar="DIR", help="For train.jsonl, dev.jsonl and test.jsonl.")
@click.option("--min-sapo", type=click.IntRange(1), metavar="N", help="Fewest words in a sapo.  [default: 26]")
@click.option("--min-title", type=click.IntRange(1), metavar="N", help="Fewest words in a title.  [default: 9]")
@click.option("--max-title", type=click.IntRange(1), metavar="N", help="Most words in a title.  [default: 15]")
@click.option(
    "--min-duplicate-rate",
    type=float,
    metavar="R",
    help="More than this share of a title's words must be in its sapo.  [default: 0.25]",
)
@click.option("--no-filter", is_flag=True, help="Apply only those of the four rules above that are given.")
@click.option("--dev", type=float, default=0.05, show_default=True, metavar="R", help="The share for dev.jsonl.")
@click.option("--test", type=float, default=0.05, show_default=True, metavar="R", help="The share for test.jsonl.")
@named_field("--sapo-field", "sapo", "The field of the lead.")
@named_field("--title-field", "title", "The field of the title.")
@click.option("--segmented/--raw", default=None, help="Whether words are joined by _.  [default: as each record looks]")
@input_options
def pairs(files: tuple[str, ...], output: str, no_filter: bool, **how: Any) -> None:
    """Mine training pairs from news articles.

    FILES are JSONL, CSV or TSV records with a title and a sapo (the lead). Prints what each rule dropped.
    """
    from reducer.pointer.training.pairs import NO_FILTER, Filter, make_pairs

    explain_compiling()
    usual = vars(NO_FILTER if no_filter else Filter())
    rules = Filter(**usual | given({name: how.pop(name) for name in usual}))
    click.echo(make_pairs(files, output, rules, **how))


@main.command("train-pointer")
@click.argument("pairs")
@model_output_option
@click.option("--preset", type=click.Choice(["paper", "small"]), help="small suits a CPU.  [default: paper]")
@click.option("--network", type=click.Choice(["pointer", "seq2seq"]), help="[default: pointer]")
@click.option(
    "--coverage",
    type=click.Choice(["late", "start", "none"]),
    help="In a last phase, throughout, or never.  [default: late; none for seq2seq]",
)
@click.option("--model", metavar="DIR", help="Start from this network.")
@click.option("--resume", is_flag=True, help="Carry on an interrupted run with the same -o.")
@planned("--hidden", int, "The size of an LSTM's state.  [paper: 256]")
@planned("--embedding", int, "The size of a word's vector.  [128]")
@planned("--words", int, "The size of the vocabulary.  [50,000]")
@planned("--max-source", int, "Tokens read.  [50]")
@planned("--max-target", int, "Tokens written.  [25]")
@planned("--batch", int, "Pairs in a step.  [32]")
@click.option("--optimiser", type=click.Choice(["adagrad", "adam"]), help="[adagrad]")
@planned("--rate", float, "The learning rate.  [0.15]")
@planned("--coverage-rate", float, "The learning rate with coverage.  [0.1]")
@click.option("--decay/--no-decay", default=None, help="Lower the rate to 0 over the second half of the steps.  [no]")
@planned("--accumulator", float, "Adagrad's first accumulator.  [0.1]")
@planned("--clip", float, "The greatest norm of a gradient.  [2]")
@planned("--coverage-weight", float, "Of the coverage loss.  [0.5]")
@planned("--dropout", float, "On embeddings and before the projection.  [0]")
@planned("--steps", int, "Most steps, late coverage apart.  [500,000]")
@planned("--coverage-steps", int, "Most steps of late coverage.  [40,000]")
@planned("--check-every", int, "Steps between checks of the dev loss.  [2,000]")
@planned("--patience", int, "End a phase after so many checks without a gain.  [5]")
@seed_option
@device_option
@quiet_option
def train_pointer_command(pairs: str, output: str, quiet: bool, **how: Any) -> None:
    """Train a pointer network, for --method pointer and decode.

    PAIRS is a folder written by `reduce pairs`. Options override the preset, whose paper values are in brackets.
    """
    from reducer.pointer.training.running import train_pointer

    summary = train_pointer(pairs, output, report=None if quiet else note, **given(how))
    if not quiet:
        note(summary)


@main.command("import")
@click.argument("checkpoint")
@click.option("--vocab", required=True, metavar="FILE", help="The `word count` file that the network was trained with.")
@model_output_option
@click.option("--allow-short-vocab", is_flag=True, help="Accept a vocabulary with fewer words than the network has.")
@click.option("--lower-case/--cased", default=None, help="The training text's case.  [default: as the vocabulary]")
@search_options
def import_command(checkpoint: str, vocab: str, output: str, **how: Any) -> None:
    """Import a pointer_summarizer checkpoint.

    Writes a model folder, and runs nothing from the checkpoint.
    """
    from reducer.pointer.importing import import_checkpoint

    note(import_checkpoint(checkpoint, vocab, output, **given(how)))


@main.command()
@files_argument
@click.option("--model", required=True, metavar="DIR", help="A folder from `reduce train-pointer` or `import`.")
@search_options
@device_option
@click.option("--format", type=click.Choice(["text", "jsonl"]), default="text", help="jsonl adds ids and scores.")
@output_option
@field_option
@encoding_option
def decode(
    files: tuple[str, ...],
    model: str,
    device: str,
    format: str,
    output: str | None,
    field: str,
    encoding: str,
    **search: Any,
) -> None:
    """Run a bare pointer network.

    A line of tokens in gives a line of tokens out. Search options default to those that the model records.
    """
    from reducer.formats.output import write_lines
    from reducer.formats.reading import read_texts
    from reducer.pointer.decoding import Decoder

    explain_compiling()
    decoder, cut, missed = Decoder.load(model, device), 0, 0

    def lines() -> Iterator[str]:
        nonlocal cut, missed
        for decoded in decoder.decode(read_texts(files, field=field, encoding=encoding), **given(search)):
            cut += decoded.cut > 0
            missed += decoded.near_misses
            yield decoded.to_json() if format == "jsonl" else decoded.text

    write_lines(lines(), output, [*(files or ["-"]), model])
    if missed:
        note(f"{missed:,} tokens are unknown only for their case, Unicode form or no-break spaces; decode mends none")
    if cut:
        note(f"{cut:,} sources were longer than --max-source, and their ends were not read")


@main.command()
@click.option(
    "--reference", "references", required=True, multiple=True, metavar="FILE", help="Right answers. Repeatable."
)
@click.option("--source", metavar="FILE", help="The sentences before reduction, for the compression rate.")
@table_format_option
@click.option("--plot", type=file_name, metavar="FILE", help="Plot quality against length, as .png, .svg or .pdf.")
@click.option(
    "--resamples", type=click.IntRange(0, 100_000), default=1000, metavar="N", help="For intervals.  [default: 1000]"
)
@seed_option
@systems_options
def evaluate(outputs: tuple[str, ...], format: str, plot: str | None, resamples: int, seed: int, **how: Any) -> None:
    """Score reductions with ROUGE.

    Each of OUTPUTS is one system's, with a line or record for each of the references'.
    """
    from reducer.evaluation import reports, rouge
    from reducer.evaluation.systems import Files

    explain_compiling()
    if plot:
        reports.check_plot(plot)
    files = Files(outputs or ["-"], **how)
    systems = rouge.evaluate(files.rows(), files.names, resamples=resamples, seed=seed)
    print_systems(systems, format, reports.rouge_table)
    if plot:
        reports.plot(systems, plot)


@main.command()
@click.option("--source", required=True, metavar="FILE", help="The sentences before reduction.")
@click.option("--reference", "references", multiple=True, metavar="FILE", help="Right answers, as a control.")
@click.option("-o", "--output", required=True, type=file_name, metavar="FILE", help="The sheet: .xlsx or .csv.")
@click.option("--sample", type=click.IntRange(1), default=100, metavar="N", help="Sentences.  [default: 100]")
@seed_option
@systems_options
def sheet(outputs: tuple[str, ...], output: str, sample: int, seed: int, **how: Any) -> None:
    """Write a blind sheet for people to judge.

    Each of OUTPUTS is one system's. The key that names them is written beside the sheet.
    """
    from reducer.evaluation.judging import make_sheet
    from reducer.evaluation.systems import Files

    note(make_sheet(Files(outputs or ["-"], **how), output, sample=sample, seed=seed))


@main.command()
@click.argument("sheets", nargs=-1, required=True)
@click.option("--key", required=True, metavar="FILE", help="The .key.json file that `reduce sheet` wrote.")
@table_format_option
@encoding_option
def tally(sheets: tuple[str, ...], key: str, format: str, encoding: str) -> None:
    """Add up the marks in filled sheets.

    Each of SHEETS is one judge's copy.
    """
    from reducer.evaluation import judging, reports

    print_systems(judging.tally(key, sheets, encoding=encoding), format, reports.judging_table)


def print_systems(systems: list[dict[str, Any]], format: str, table: Callable[[Any], str]) -> None:
    click.echo(table(systems) if format == "text" else "\n".join(map(json.dumps, systems)))
