"""What each command takes. The parts that commands share come first."""

import functools
import os
from collections.abc import Callable
from typing import Any

from click import Choice, IntRange, argument, option, version_option

from reducer.budget import DEFAULT_RISK
from reducer.subtitles.cues import DEFAULT_EXTEND

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def utf8(text: str) -> str:
    """Under the C locale, Python hands over an argument's bytes undecoded."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8")


def file_name(text: str) -> str:
    if not os.path.basename(text) or os.path.isdir(text):
        raise ValueError(f"{text!r} must name a file, not a directory")
    return text


def counts(text: str) -> list[int]:
    return [int(count) for count in text.replace(",", " ").split()]


def together(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda wrapped, add: add(wrapped), reversed(decorators), command)


def named(flag: str, default: str, description: str) -> Decorator:
    return option(flag, type=utf8, default=default, show_default=True, metavar="NAME", help=description)


def choice(flag: str, values: str, description: str, **how: Any) -> Decorator:
    return option(flag, type=Choice(values.split("|")), help=description, **how)


def plot_option(description: str) -> Decorator:
    return option("--plot", type=file_name, metavar="FILE", help=f"{description}, as .png, .svg or .pdf.")


def planned(flag: str, kind: type, description: str) -> Decorator:
    """An option of `train-pointer`, whose default is the preset's."""
    return option(flag, type=kind, metavar="N" if kind is int else "X", help=description)


files_argument = argument("files", nargs=-1)
field_option = named("--field", "text", "The field or column of the text.")
encoding_option = named("--encoding", "utf-8", "Of input without a byte-order mark.")
lines_option = option("--lines", is_flag=True, help="Take each line as exactly one sentence.")
segmented_option = option(
    "--segmented", is_flag=True, help="A line is a sentence, and its tokens are taken exactly as they stand."
)
quiet_option = option("-q", "--quiet", is_flag=True, help="Show no progress and no summary.")
device_option = choice(
    "--device", "auto|cpu|cuda", "Where the large network, a pointer network or training runs.", default="auto"
)
output_option = option(
    "-o", "--output", type=file_name, metavar="FILE", help="Write here; the file appears only when complete."
)
model_output_option = option("-o", "--output", required=True, metavar="DIR", help="The model folder to write.")
search_options = together(
    option("--beam", type=int, metavar="N", help="Width of the beam.  [default: 4]"),
    option("--min-steps", type=int, metavar="N", help="Fewest tokens in an output.  [default: 3]"),
    option("--max-steps", type=int, metavar="N", help="Most tokens in an output.  [default: 25]"),
    option("--max-source", type=int, metavar="N", help="Tokens of a source that are read.  [default: 50]"),
    choice(
        "--coverage-rule",
        "upstream|training",
        "Update coverage as pointer_summarizer decodes, or as it trains.  [default: upstream]",
    ),
)
input_options = together(
    encoding_option,
    choice(
        "--input-format",
        "text|markdown|html|docx|jsonl|json|csv|tsv|xlsx|parquet|srt|vtt|ass|ssa",
        "Where the name does not tell it.",
    ),
    option("--skip-bad", is_flag=True, help="Report bad records and go on without them."),
)
seed_option = option("--seed", type=IntRange(0), default=0, metavar="N", help="For what is drawn at random.")
table_format_option = choice("--format", "text|json", "json gives a line for each system.", default="text")
systems_options = together(
    argument("outputs", nargs=-1),
    named("--field", "reduced", "Where OUTPUTS are records, their field."),
    named("--reference-field", "reference", "The same for --reference; it may hold a list."),
    named("--source-field", "text", "The same for --source."),
    encoding_option,
)
corpus_options = together(
    field_option,
    input_options,
    option("-j", "--jobs", type=IntRange(1, 512), metavar="N", help="Workers.  [default: all cores on large input]"),
    option("--resume", is_flag=True, help="Carry on an interrupted run with the same -o."),
    option("--scheduler", metavar="ADDRESS", help="Run the batches on this Dask cluster."),
    quiet_option,
)


shorten = together(
    files_argument,
    option("--ratio", type=float, metavar="R", help="Aim at this share of the words.  [default: 0.6]"),
    option("--max-words", type=int, metavar="N", help="Keep at most N words (syllables)."),
    option("--max-chars", type=int, metavar="N", help="Keep at most N characters, spaces included."),
    option(
        "--limit-field",
        type=utf8,
        metavar="NAME",
        help="Take each record's limit from this field: characters, unless its name or a limit beside it says.",
    ),
    option("--max-cps", type=float, metavar="N", help="Fit subtitles to N characters a second."),
    option(
        "--extend",
        type=float,
        metavar="SECONDS",
        help=f"The most time that a fast cue may gain; 0 keeps all times.  [default: {DEFAULT_EXTEND}]",
    ),
    option("--report", type=file_name, metavar="FILE", help="Write what was done to each cue, as CSV."),
    option("--check", is_flag=True, help="Change nothing; list the cues that break the limits, and fail if any do."),
    option("--line-width", type=int, metavar="N", help="Of a cue, in characters.  [default: 42]"),
    option("--max-lines", type=int, metavar="N", help="Of a cue.  [default: 2]"),
    choice("--per", "sentence|line|document", "What the length applies to.  [default: sentence]", default="sentence"),
    option("--keep", type=utf8, multiple=True, metavar="PHRASE", help="Never cut this phrase. Repeatable."),
    option(
        "--max-risk",
        type=float,
        metavar="P",
        help=f"Keep words to stay under this chance of a fault, or else flag it.  [default: {DEFAULT_RISK}]",
    ),
    choice(
        "--effort",
        "fast|auto|best",
        "Ask the large network never, where it matters, or always.  [default: auto]",
        default="auto",
    ),
    option("--alternatives", type=int, metavar="N", help="Give up to N different reductions, each with its risk."),
    lines_option,
    choice("--method", "viterbi|paper|pointer", "How the cuts are chosen.  [default: viterbi]", default="viterbi"),
    option("--model", type=os.path.abspath, metavar="DIR", help="A model folder, in place of the bundled one."),
    option("--lm", type=os.path.abspath, metavar="FILE", help="A KenLM model, in place of the bundled one."),
    device_option,
    choice("--format", "text|jsonl|json|diff|html", "diff and html show the cuts.  [default: as -o or the input]"),
    option(
        "-o", "--output", metavar="FILE", help="Write here, or for subtitles to a folder; files appear when complete."
    ),
    corpus_options,
    version_option(package_name="reduce", prog_name="reduce"),
)
explain = argument("sentence", type=utf8)
segment = together(
    files_argument,
    option("--tags", is_flag=True, help="Write each word as word/TAG."),
    lines_option,
    choice("--format", "text|jsonl|json", "text gives only the sentences.  [default: as -o or the input]"),
    output_option,
    corpus_options,
)
train_lm = together(
    files_argument,
    option(
        "-o", "--output", required=True, metavar="FILE", help="The ARPA file; .gz, .zst, .xz or .bz2 compresses it."
    ),
    option("--order", type=int, default=3, metavar="N", help="The longest n-grams, from 1 to 6.  [default: 3]"),
    segmented_option,
    lines_option,
    option(
        "--prune", default="", type=counts, metavar="N,N,...", help="By order, drop n-grams seen at most this often."
    ),
    option("--max-vocabulary", type=int, metavar="N", help="Keep only the N commonest words."),
    option("--vocabulary", "vocabulary_file", metavar="FILE", help="Keep only the words in this file."),
    option("--mapped", is_flag=True, help="Write a folder that loads at once, in place of ARPA."),
    option("--memory", metavar="SIZE", help="Use at most this much memory, such as 500M or 4G."),
    option("--temp-dir", metavar="DIR", help="For temporary files.  [default: the output's folder]"),
    option("-j", "--jobs", type=IntRange(1, 512), metavar="N", help="Threads.  [default: all cores]"),
    field_option,
    encoding_option,
    quiet_option,
)
score = together(
    files_argument,
    option("--lm", required=True, metavar="FILE", help="An ARPA file, a KenLM binary or a mapped model."),
    segmented_option,
    lines_option,
    option("--max-perplexity", type=float, metavar="X", help="Write only the texts that score at most X."),
    option("--min-perplexity", type=float, metavar="X", help="Write only the texts that score at least X."),
    plot_option("Plot how the perplexities are spread"),
    choice("--format", "text|jsonl|json", "text gives the columns or the texts alone.  [default: as -o or the input]"),
    output_option,
    corpus_options,
)
map_lm = together(
    argument("model"), option("-o", "--output", required=True, metavar="DIR", help="The folder to write, for --lm.")
)
train_topics = together(
    files_argument,
    model_output_option,
    field_option,
    named("--topic-field", "topic", "The field naming the topic."),
    option(
        "--by-topic/--pooled",
        default=True,
        help="Score a text by its own topic's counts, or by all.  [default: by-topic]",
    ),
    option("--model", metavar="DIR", help="Take everything else from this model.  [default: the bundled one]"),
    encoding_option,
)
train = together(
    files_argument,
    model_output_option,
    field_option,
    named("--reduced-field", "reduced", "Your reduction's field."),
    option("--model", metavar="DIR", help="Start from this model.  [default: the bundled one]"),
    option("--epochs", type=IntRange(min=1), metavar="N", help="Passes over the pairs."),
    device_option,
    encoding_option,
)
pairs = together(
    files_argument,
    option("-o", "--output", required=True, metavar="DIR", help="For train.jsonl, dev.jsonl and test.jsonl."),
    option("--min-sapo", type=IntRange(1), metavar="N", help="Fewest words in a sapo.  [default: 26]"),
    option("--min-title", type=IntRange(1), metavar="N", help="Fewest words in a title.  [default: 9]"),
    option("--max-title", type=IntRange(1), metavar="N", help="Most words in a title.  [default: 15]"),
    option(
        "--min-duplicate-rate",
        type=float,
        metavar="R",
        help="More than this share of a title's words must be in its sapo.  [default: 0.25]",
    ),
    option("--no-filter", is_flag=True, help="Apply only those of the four rules above that are given."),
    option("--dev", type=float, default=0.05, show_default=True, metavar="R", help="The share for dev.jsonl."),
    option("--test", type=float, default=0.05, show_default=True, metavar="R", help="The share for test.jsonl."),
    named("--sapo-field", "sapo", "The field of the lead."),
    named("--title-field", "title", "The field of the title."),
    option("--segmented/--raw", default=None, help="Whether words are joined by _.  [default: as each record looks]"),
    input_options,
)
train_pointer = together(
    argument("pairs"),
    model_output_option,
    choice("--preset", "paper|small", "small suits a CPU.  [default: paper]"),
    choice("--network", "pointer|seq2seq", "[default: pointer]"),
    choice(
        "--coverage", "late|start|none", "In a last phase, throughout, or never.  [default: late; none for seq2seq]"
    ),
    option("--model", metavar="DIR", help="Start from this network."),
    option("--resume", is_flag=True, help="Carry on an interrupted run with the same -o."),
    planned("--hidden", int, "The size of an LSTM's state.  [paper: 256]"),
    planned("--embedding", int, "The size of a word's vector.  [128]"),
    planned("--words", int, "The size of the vocabulary.  [50,000]"),
    planned("--max-source", int, "Tokens read.  [50]"),
    planned("--max-target", int, "Tokens written.  [25]"),
    planned("--batch", int, "Pairs in a step.  [32]"),
    choice("--optimiser", "adagrad|adam", "[adagrad]"),
    planned("--rate", float, "The learning rate.  [0.15]"),
    planned("--coverage-rate", float, "The learning rate with coverage.  [0.1]"),
    option("--decay/--no-decay", default=None, help="Lower the rate to 0 over the second half of the steps.  [no]"),
    planned("--accumulator", float, "Adagrad's first accumulator.  [0.1]"),
    planned("--clip", float, "The greatest norm of a gradient.  [2]"),
    planned("--coverage-weight", float, "Of the coverage loss.  [0.5]"),
    planned("--dropout", float, "On embeddings and before the projection.  [0]"),
    planned("--steps", int, "Most steps, late coverage apart.  [500,000]"),
    planned("--coverage-steps", int, "Most steps of late coverage.  [40,000]"),
    planned("--check-every", int, "Steps between checks of the dev loss.  [2,000]"),
    planned("--patience", int, "End a phase after so many checks without a gain.  [5]"),
    seed_option,
    device_option,
    quiet_option,
)
import_checkpoint = together(
    argument("checkpoint"),
    option("--vocab", required=True, metavar="FILE", help="The `word count` file that the network was trained with."),
    model_output_option,
    option("--allow-short-vocab", is_flag=True, help="Accept a vocabulary with fewer words than the network has."),
    option("--lower-case/--cased", default=None, help="The training text's case.  [default: as the vocabulary]"),
    search_options,
)
decode = together(
    files_argument,
    option("--model", required=True, metavar="DIR", help="A folder from `reduce train-pointer` or `import`."),
    search_options,
    device_option,
    choice("--format", "text|jsonl", "jsonl adds ids and scores.  [default: as -o, or text]"),
    output_option,
    field_option,
    encoding_option,
)
evaluate = together(
    option(
        "--reference", "references", required=True, multiple=True, metavar="FILE", help="Right answers. Repeatable."
    ),
    option("--source", metavar="FILE", help="The sentences before reduction, for the compression rate."),
    table_format_option,
    plot_option("Plot quality against length"),
    option("--resamples", type=IntRange(0, 100_000), default=1000, metavar="N", help="For intervals.  [default: 1000]"),
    seed_option,
    systems_options,
)
sheet = together(
    option("--source", required=True, metavar="FILE", help="The sentences before reduction."),
    option("--reference", "references", multiple=True, metavar="FILE", help="Right answers, as a control."),
    option("-o", "--output", required=True, type=file_name, metavar="FILE", help="The sheet: .xlsx or .csv."),
    option("--sample", type=IntRange(1), default=100, metavar="N", help="Sentences.  [default: 100]"),
    seed_option,
    systems_options,
)
tally = together(
    argument("sheets", nargs=-1, required=True),
    option("--key", required=True, metavar="FILE", help="The .key.json file that `reduce sheet` wrote."),
    table_format_option,
    encoding_option,
)
