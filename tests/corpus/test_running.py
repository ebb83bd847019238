"""However a corpus is run, the bytes are the same. These tests start real processes."""

import contextlib
import gzip
import json
import lzma
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from lm.errors import InputError
from reducer.jobs.job import Segmenting
from reducer.jobs.reducing import Reducing
from reducer.jobs.running import run

ROOT = Path(__file__).parent.parent.parent
COMMAND = [sys.executable, "-c", "from cli import main; main()"]
LINES = 16_000

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses signals")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "in.jsonl"
    text = "Sáng nay giá rau ở chợ đầu mối số {} đã giảm nhẹ so với tuần trước."
    path.write_text("".join(json.dumps({"id": n, "text": text.format(n)}) + "\n" for n in range(LINES)))
    return path


@pytest.fixture(scope="module")
def expected(corpus):
    run(Reducing(), [corpus], str(corpus.with_name("serial")), jobs=1)
    return corpus.with_name("serial").read_bytes()


@contextlib.contextmanager
def started(*command, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "5s"}
    with subprocess.Popen(list(map(str, command)), env=environment, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def checkpoint(output):
    return output.with_name(f".{output.name}.partial") / "checkpoint.json"


class Interrupted(Reducing):
    """Stops as Ctrl-C would, at the batch that holds line 5,000, while `armed` is set."""

    armed = True

    def __call__(self, batch, output_format):
        if self.armed and any(" 5000 " in text for _, parsed in batch for text in parsed.columns[0]):
            raise KeyboardInterrupt
        return super().__call__(batch, output_format)


class Dying(Reducing):
    def __call__(self, batch, output_format):
        if batch[0][0].numbers[0] > LINES // 2:
            os._exit(1)
        return super().__call__(batch, output_format)


@pytest.fixture
def interrupted(corpus, tmp_path, monkeypatch):
    """An input, and an output that was left unfinished."""
    source, output = tmp_path / "in.jsonl", tmp_path / "out.gz"
    source.write_bytes(corpus.read_bytes())
    with pytest.raises(KeyboardInterrupt):
        run(Interrupted(), [source], str(output), jobs=1)
    monkeypatch.setattr(Interrupted, "armed", False)
    assert not output.exists()
    return source, output


def test_records_stay_in_order(expected):
    assert [json.loads(line)["id"] for line in expected.splitlines()] == list(range(LINES))


def test_many_jobs_give_the_same_bytes(corpus, expected, tmp_path):
    summary = run(Reducing(), [corpus], str(tmp_path / "out.xz"), jobs=3)
    assert lzma.decompress((tmp_path / "out.xz").read_bytes()) == expected
    assert summary.counts["records"] == summary.counts["sentences"] == LINES
    assert os.listdir(tmp_path) == ["out.xz"]


def test_threads_give_the_same_bytes(corpus, tmp_path):
    for jobs in 1, 3:
        run(Segmenting(tags=True), [corpus], str(tmp_path / str(jobs)), jobs=jobs)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()
    assert (tmp_path / "3").read_bytes().count(b"\n") == LINES


@pytest.mark.parametrize("on_gpu", [False, True])
def test_spawned_workers_and_threads_give_the_same_bytes(corpus, expected, tmp_path, monkeypatch, on_gpu):
    monkeypatch.setattr("reducer.jobs.workers.sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(Reducing, "on_gpu", on_gpu)
    run(Reducing(), [corpus], str(tmp_path / "out"), jobs=2)
    assert (tmp_path / "out").read_bytes() == expected


@pytest.mark.skipif(sys.platform != "linux", reason="the job's class must reach the worker by a fork")
def test_a_dead_worker_stops_the_run_and_leaves_it_resumable(corpus, tmp_path):
    with pytest.raises(ChildProcessError, match="fewer --jobs"):
        run(Dying(), [corpus], str(tmp_path / "out"), jobs=2)
    assert checkpoint(tmp_path / "out").exists()
    assert not (tmp_path / "out").exists()


def test_a_bad_record_in_a_worker_stops_the_run_unless_it_may_be_skipped(corpus, tmp_path, caplog):
    source, output = tmp_path / "in.jsonl", tmp_path / "out"
    source.write_bytes(corpus.read_bytes() + b'oops\n{"text": "a"}\n')
    output.write_text("earlier")
    with pytest.raises(InputError, match=f"in.jsonl line {LINES + 1}: not valid JSON"):
        run(Reducing(), [source], str(output), jobs=2)
    assert output.read_text() == "earlier"
    assert sorted(os.listdir(tmp_path)) == [".out.partial", "in.jsonl", "out"]

    summary = run(Segmenting(), [source], str(output), jobs=2, skip_bad=True)
    assert (summary.counts["records"], summary.counts["skipped"]) == (LINES + 1, 1)
    assert f"in.jsonl line {LINES + 1}" in caplog.text


def test_resuming_drops_what_was_written_after_the_checkpoint(interrupted, expected):
    source, output = interrupted
    with checkpoint(output).with_name("output").open("ab") as draft:
        draft.write(b"half a batch")
    summary = run(Interrupted(), [source], str(output), resume=True)
    assert 0 < summary.resumed_after < summary.counts["records"] == LINES
    assert gzip.decompress(output.read_bytes()) == expected


def test_resuming_refuses_other_options_or_input_and_keeps_the_work(interrupted):
    source, output = interrupted
    with pytest.raises(InputError, match="the options changed"):
        run(Interrupted({"ratio": 0.3}), [source], str(output), resume=True)
    source.write_bytes(source.read_bytes().replace(b"rau", b"cam"))
    with pytest.raises(InputError, match="the input changed"):
        run(Interrupted(), [source], str(output), resume=True)
    assert checkpoint(output).exists()


@pytest.mark.parametrize("damaged", ["checkpoint.json", "output"])
def test_a_damaged_draft_is_started_afresh(interrupted, expected, damaged):
    source, output = interrupted
    checkpoint(output).with_name(damaged).write_text("{")
    assert run(Interrupted(), [source], str(output), resume=True).resumed_after == 0
    assert gzip.decompress(output.read_bytes()) == expected


@posix_only
def test_a_killed_run_leaves_no_worker_and_resumes_to_the_same_bytes(corpus, expected, tmp_path):
    output = tmp_path / "out"
    arguments = [*COMMAND, corpus, corpus, "-o", output, "--jobs", "2"]
    with started(*arguments, stderr=subprocess.PIPE) as process:
        draft = checkpoint(output).with_name("output")
        wait_for(lambda: draft.exists() and draft.stat().st_size > len(expected) // 4)
        process.kill()
        process.communicate(timeout=30)  # the pipe closes only when the workers have gone too
    assert not output.exists()
    with started(*arguments, "--resume", stderr=subprocess.PIPE) as process:
        assert b"resumed after" in process.communicate()[1]
    assert output.read_bytes() == expected * 2
    assert os.listdir(tmp_path) == ["out"]


@posix_only
def test_a_second_run_cannot_write_the_same_output_and_ctrl_c_cleans_up(corpus, tmp_path):
    output = tmp_path / "out"
    with started(*COMMAND, "segment", "-o", output, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(b"xin chao\n")
        process.stdin.flush()
        wait_for(checkpoint(output).exists)
        with pytest.raises(InputError, match="another run is writing it"):
            run(Segmenting(), [corpus], str(output))
        process.send_signal(signal.SIGINT)
        notes = [line for line in process.stderr if b"compiling" not in line]  # as on a cold cache
        assert (process.wait(), notes) == (130, [b"reduce: interrupted\n"])
    assert os.listdir(tmp_path) == []


def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(corpus, expected, tmp_path):
    distributed = pytest.importorskip("distributed")
    dask, contact, output = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json", tmp_path / "out"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", contact]
    worker = [*dask, "worker", *local, "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path]
    with (
        started(*dask, "scheduler", *local, "--port", "0"),
        started(*worker) as doomed,
        started(*worker),
        distributed.Client(scheduler_file=contact, timeout=120) as client,
    ):
        client.wait_for_workers(2, timeout=120)
        doomed_address = next(address for address, pid in client.run(os.getpid).items() if pid == doomed.pid)
        with started(*COMMAND, corpus, "-o", output, "--scheduler", client.scheduler.address) as process:
            wait_for(lambda: checkpoint(output).exists() and client.processing()[doomed_address])
            doomed.kill()
            assert process.wait(timeout=120) == 0
    assert output.read_bytes() == expected
