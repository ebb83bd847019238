import csv
import gzip
import json
import os
import select
import subprocess
import sys
from pathlib import Path

import pytest

from cli import main
from reducer import Reducer

COMMAND = [sys.executable, "-c", "from cli import main; main()"]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)}
FIRST = "Sáng nay ban tổ chức đã trao ba bao gạo cho những hộ nghèo nhất trong xã."
SECOND = "Những đứa trẻ đang thả diều trên bờ đê đầu làng."

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX pipes, links or locales")


@pytest.fixture(scope="module")
def reducer():
    return Reducer.load()


@pytest.fixture(autouse=True)
def folder(reduce):
    Path("a.txt").write_bytes(f"{FIRST}\n".encode())
    Path("b.txt").write_bytes(f"{SECOND}\n".encode())


def start(*arguments, **options):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([*COMMAND, *arguments], **{"env": ENVIRONMENT, **pipes, **options})


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        (["--max-risk", "1"], {"max_risk": 1}),
        (["--ratio", "0.3", "--max-risk", "1"], {"ratio": 0.3, "max_risk": 1}),
        (["--max-words", "6", "--keep", "ba", "--keep", "diều"], {"max_words": 6, "keep": ["ba", "diều"]}),
        (["--max-chars", "40", "--per", "line"], {"max_chars": 40, "per": "line"}),
        (["--max-words", "9", "--lines"], {"max_words": 9, "lines": True}),
    ],
)
def test_the_command_gives_what_the_api_gives(reduce, reducer, arguments, options):
    text = f"{FIRST} {SECOND}"
    result = reducer.reduce(text, **options)
    assert result.text != text
    assert reduce(*arguments, stdin=text + "\n").stdout == result.text + "\n"
    record = json.loads(reduce(*arguments, "--format", "jsonl", stdin=text).stdout)
    assert record == json.loads(json.dumps({"text": text, **result.record()}))


def test_the_method_can_be_chosen(reduce):
    assert reduce("--method", "paper", "a.txt").stdout == Reducer.load(method="paper").reduce(FIRST).text + "\n"


def test_files_and_standard_input_are_read_in_order_and_summed_up(reduce):
    result = reduce("b.txt", "-", "a.txt", "--ratio", "1", stdin="Mưa.")
    assert result.stdout == f"{SECOND}\nMưa.\n{FIRST}\n"
    assert result.stderr.startswith("reduce: 3 records, 3 sentences, 100% of characters kept")
    assert reduce("a.txt", "--quiet").stderr == ""


def test_lines_gives_a_record_for_every_line(reduce):
    text = "Trời đã tối hẳn. Lũ trẻ vẫn còn chơi ngoài sân.\n\nBố tôi vừa mới đi làm về.\n"
    records = list(map(json.loads, reduce("--lines", "--format", "jsonl", stdin=text).stdout.splitlines()))
    assert [len(record["sentences"]) for record in records] == [1, 0, 1]
    assert records[1]["reduced"] == ""


def test_a_wrapped_paragraph_is_one_sentence_unless_lines_are_sentences(reduce):
    wrapped = FIRST.replace(" cho ", "\ncho ") + "\n"
    for options, records in ([], 1), (["--lines"], 2):
        assert reduce(*options, stdin=wrapped).stdout.count("\n") == 2
        assert reduce(*options, "--format", "jsonl", stdin=wrapped).stdout.count("\n") == records


def test_records_keep_their_format_and_fields(reduce, reducer):
    Path("a.csv").write_text(f"id;body\n7;{FIRST}\n", encoding="utf-8-sig")
    assert reduce("a.csv", "--field", "body", "-o", "out.csv").stdout == ""
    with open("out.csv", encoding="utf-8", newline="") as stream:
        rows = list(csv.reader(stream, delimiter=";"))
    result = reducer.reduce(FIRST)
    assert rows == [
        ["\ufeffid", "body", "reduced", "risk", "status"],
        ["7", FIRST, result.text, f"{result.risk:.4f}".replace(".", ","), result.status],
    ]

    record = json.loads(reduce("--input-format", "jsonl", stdin=json.dumps({"id": 7, "text": FIRST})).stdout)
    assert list(record) == ["id", "text", "reduced", "sentences"]
    assert list(record["sentences"][0])[-5:] == ["status", "method", "risk", "riskiest_cut", "doubt"]
    assert json.loads(reduce(stdin=json.dumps({"id": 7, "text": FIRST})).stdout) == record


def test_half_an_emoji_in_json_survives(reduce):
    line = json.dumps({"text": "Mưa \ud83d rồi."})
    assert (
        json.loads(reduce("--input-format", "jsonl", "--ratio", "1", stdin=line).stdout)["reduced"] == "Mưa \ud83d rồi."
    )


def test_sentences_that_miss_their_limit_are_counted_even_when_quiet(reduce):
    result = reduce("--quiet", "--max-words", "2", "--keep", "ba bao gạo", stdin=FIRST)
    assert result.exit_code == 0
    assert "1 over" in result.stderr


@pytest.mark.parametrize("text", ["", " \n\t\n"])
def test_input_without_words_comes_back_as_it_is(reduce, text):
    result = reduce("-", "--max-words", "5", stdin=text)
    assert (result.exit_code, result.stdout) == (0, text)
    assert "nan" not in result.stderr.lower()
    reduce("-o", "out.gz", stdin=text)
    with gzip.open("out.gz", "rt") as stream:
        assert stream.read() == text


def test_segment(reduce):
    assert reduce("segment", stdin="Học sinh đi học. Trời mưa.\n\n").stdout == "Học_sinh đi học .\nTrời mưa .\n"
    assert reduce("segment", "--lines", stdin="Mưa. Gió.\n\nNắng.").stdout == "Mưa . Gió .\n\nNắng .\n"
    assert reduce("segment", "--tags", stdin="Học sinh đi học.").stdout.startswith("Học_sinh/N đi/V")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.txt", "missing.txt"], "missing.txt: No such file"),
        (["train.txt"], "train.txt: No such file"),
        (["latin.txt"], "--encoding"),
        (["--ratio", "0", "a.txt"], "ratio"),
        (["--ratio", "1.5", "a.txt"], "ratio"),
        (["--ratio", "nan", "a.txt"], "ratio"),
        (["--ratio", "half", "a.txt"], "ratio"),
        (["--ratio", "0.5", "--max-words", "4", "a.txt"], "ratio"),
        (["--max-words", "0", "a.txt"], "words"),
        (["--jobs", "0", "a.txt"], "--jobs"),
        (["--jobs", "2", "--scheduler", "tcp://127.0.0.1:0", "a.txt"], "not both"),
        (["--model", "nowhere", "a.txt"], "nowhere"),
        (["--colour"], "--colour"),
        (["--field", "body"], "--input-format"),
        (["a.txt", "--resume"], "--resume needs"),
        (["-o", "out", "--resume"], "--resume needs"),
        (["a.txt", "-o", "nowhere/out"], "its folder does not exist"),
        (["a.txt", "-o", "."], "must name a file"),
        (["a.txt", "-o", "new/"], "must name a file"),
        (["a.txt", "-o", ""], "must name a file"),
        (["a.txt", "latin.txt", "-o", "b.txt"], "latin.txt line 1"),
        (["a.txt", "-o", "./a.txt"], "both an input and the output"),
        ([".", "-o", "a.txt", "--format", "text"], "both an input and the output"),
        (["a.txt", "a.csv"], "--format"),
        (["segmnet", "--tags", "a.txt"], "did you mean `reduce segment`?"),
        (["--lines", "segment", "a.txt"], "a command goes first"),
        ([FIRST], "echo"),
        (["train", "a.csv"], "--output"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(reduce, arguments, message):
    Path("latin.txt").write_bytes("Đi ăn".encode("cp1258"))
    Path("a.csv").write_text("text\na\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = reduce(*arguments)
    assert result.exit_code != 0
    assert result.stdout == ""
    assert result.stderr.count("\n") == 1
    assert message in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_file_named_like_a_command(reduce):
    Path("a.txt").rename("segment")
    assert reduce("./segment", "--ratio", "1").stdout == reduce("--ratio", "1", "segment").stdout == FIRST + "\n"
    assert "./segment" in reduce("segment").stderr


@posix_only
def test_an_input_is_recognised_under_any_name(reduce):
    os.symlink("a.txt", "soft")
    os.link("a.txt", "hard")
    assert reduce("a.txt", "-o", "soft").exit_code == reduce("a.txt", "-o", "hard").exit_code == 1
    with open("a.txt", "rb") as reading, open("a.txt", "ab") as appending:
        for process in start("-o", "a.txt", stdin=reading), start("a.txt", stdout=appending):
            assert b"both an input and the output" in process.communicate()[1]
    assert Path("a.txt").read_text(encoding="utf-8") == FIRST + "\n"


@posix_only
def test_output_keeps_links_permissions_and_devices(reduce):
    os.symlink("b.txt", "link")
    os.chmod("b.txt", 0o600)
    reduce("a.txt", "--ratio", "1", "-o", "link")
    assert Path("b.txt").read_bytes() == Path("a.txt").read_bytes()
    assert os.stat("b.txt").st_mode & 0o777 == 0o600
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        reduce("a.txt", "--ratio", "1", "-o", "pipe")
        assert pipe.read() == Path("a.txt").read_bytes()


@posix_only
def test_slow_input_is_answered_line_by_line_in_any_locale(reducer):
    ascii_locale = ENVIRONMENT | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with start("--ratio", "0.2", "--keep", "đầu làng", env=ascii_locale, bufsize=0) as process:
        for text in FIRST, SECOND:
            process.stdin.write(f"{text}\n".encode())
            assert select.select([process.stdout], [], [], 120)[0]
            assert process.stdout.readline().decode() == reducer.reduce(text, ratio=0.2, keep=["đầu làng"]).text + "\n"


@posix_only
def test_a_closed_pipe_is_quiet(reduce, reducer):
    Path("many.txt").write_bytes(Path("a.txt").read_bytes() * 20_000)
    assert reduce("a.txt").exit_code == 0  # the kernels are now compiled, so there will be no note about that
    with start("many.txt", "--jobs", "2") as process:
        for _ in range(5000):
            process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@posix_only
def test_progress_is_shown_on_a_terminal():
    script = "import reducer.jobs.running as running; running.PROGRESS_AFTER_SECONDS = 0; " + COMMAND[-1]
    screen, terminal = os.openpty()
    pytest.importorskip("termios").tcsetwinsize(terminal, (24, 80))
    subprocess.run([*COMMAND[:-1], script, "segment", "a.txt", "-o", "out"], stderr=terminal, env=ENVIRONMENT)
    os.close(terminal)
    assert b"%|" in os.read(screen, 4096)
    os.close(screen)


def test_compiling_is_explained_once(reduce, monkeypatch):
    from native.jit import explain_wait

    explain_wait.cache_clear()
    monkeypatch.setattr(main.commands["segment"], "callback", lambda **_: [explain_wait() for _ in range(3)])
    assert reduce("segment").stderr.count("first run") == 1


def test_help_lists_the_commands_and_imports_nothing_heavy():
    shown, imports = start("--help", env=ENVIRONMENT | {"PYTHONPROFILEIMPORTTIME": "1"}).communicate()
    assert all(f"\n  {name} ".encode() in shown for name in main.commands)
    assert b"click" in imports
    assert b"numpy" not in imports


@pytest.mark.parametrize("name", ["", *main.commands])
def test_every_option_is_in_the_manual(reduce, name):
    manual = (Path(__file__).parent.parent / "docs" / "commands.md").read_text(encoding="utf-8")
    shown = reduce(*name.split(), "--help").stdout
    options = {word.strip(",.;") for word in shown.split() if word.startswith("--")}
    assert f"reduce {name}" in manual
    assert {option for option in options if option not in manual} == set()
