"""Parquet and zstd, in and out."""

import csv
import importlib.util
import json
import os
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lm.base.files import zstd
from lm.errors import InputError
from reducer.formats import drafts, parquet_writing, shards
from reducer.formats.reading import read_alternatives, read_texts
from reducer.jobs.job import Segmenting
from reducer.jobs.running import run

TEXTS = ["mưa to", None, "", "to mưa"]


def varied(text_type=None):
    nested = pa.struct([("ids", pa.list_(pa.int32())), ("at", pa.timestamp("ns"))])
    columns = {
        "id": [1, None, 2**62, 4],
        "text": pa.array(TEXTS, text_type),
        "view": pa.array(TEXTS, pa.string_view()),
        "level": pa.DictionaryArray.from_arrays(pa.array([1, None, 0, 1], pa.int8()), ["low", "high"], ordered=True),
        "at": pa.array([1_700_000_000_123_456_789, None, 2, 3], pa.timestamp("ns", "UTC")),
        "meta": pa.array([{"ids": [1, 2], "at": 5}, None, {}, {"ids": []}], nested),
        "days": pa.array([[("k", 1)], None, [], []], pa.map_(pa.string(), pa.date32())),
        "price": [Decimal("1.10")] * 4,
        "blob": [b"\xff\0"] * 4,
        "Words": pa.nulls(4),
    }
    return pa.table(columns).replace_schema_metadata({"source": "ours"})


@pytest.mark.parametrize(
    "text_type", [pa.string(), pa.large_string(), pa.string_view(), pa.dictionary(pa.int32(), pa.string()), pa.binary()]
)
def test_the_other_columns_and_the_schema_stay_exactly(reduce, small_model, text_type):
    pq.write_table(varied(text_type), "in.parquet", row_group_size=3, compression="zstd")
    before = pq.read_table("in.parquet")
    assert "'words_2'" in reduce("score", "--lm", small_model, "in.parquet", "-o", "out.parquet").stderr
    after = pq.read_table("out.parquet")
    assert after.select(before.schema.names).equals(before, check_metadata=True)
    assert after.schema.names[-3:] == ["perplexity", "words_2", "unknown"]
    assert after["words_2"].to_pylist() == [2, None, 0, 2]
    layout = pq.read_metadata("out.parquet")
    assert (layout.num_row_groups, layout.row_group(0).column(0).compression) == (2, "ZSTD")

    for limit, ids in ("1e9", [1, 4]), ("3", [1]), ("1", []):
        reduce("score", "--lm", small_model, "in.parquet", "-o", "kept.parquet", "--max-perplexity", limit)
        kept = pq.read_table("kept.parquet")
        assert kept.schema == after.schema and kept["id"].to_pylist() == ids
        assert kept["view"].to_pylist() == ["mưa to", "to mưa"][: len(ids)]


def test_parquet_gives_strict_json_and_a_table(reduce, records_from):
    pq.write_table(varied().append_column("x", [[float("nan"), 1.5, float("inf"), None]]), "in.parquet")
    first, missing, *_ = records_from("segment", "in.parquet")
    assert (first["at"], first["price"], first["blob"]) == ("2023-11-14 22:13:20.123456789Z", "1.10", "/wA=")
    assert first["meta"] == {"ids": [1, 2], "at": "1970-01-01 00:00:00.000000005"}
    assert (first["x"], first["segmented"], missing["segmented"]) == (None, "mưa to", None)
    reduce("in.parquet", "--ratio", "1", "-o", "out.tsv")
    rows = list(csv.DictReader(Path("out.tsv").read_text(encoding="utf-8").splitlines(), delimiter="\t"))
    assert [row["reduced"] for row in rows] == [text or "" for text in TEXTS]
    assert json.loads(rows[0]["meta"]) == first["meta"]


def test_other_records_become_parquet_with_every_field(reduce, write_records, monkeypatch):
    monkeypatch.setattr(drafts, "_CHUNK_BYTES", 1)
    records = [{"text": "2024-01-01", "n": 1, "tags": []}, {"n": 0.5, "text": None, "tags": ["a"], "late": {"a": 1}}]
    write_records("in.jsonl", records)
    reduce("in.jsonl", "--ratio", "1", "-o", "out.parquet")
    assert pq.read_table("out.parquet").drop_columns("risk").drop_columns("status").to_pylist() == [
        records[0] | {"reduced": "2024-01-01", "late": None},
        records[1] | {"reduced": None},
    ]
    reduce("segment", "-o", "out.parquet", stdin="id,text\n007,mưa to\n")
    assert pq.read_table("out.parquet").to_pylist() == [{"id": "007", "text": "mưa to", "segmented": "mưa to"}]
    reduce("segment", "-o", "out.parquet", stdin="")
    assert pq.read_schema("out.parquet").names == ["segmented"]


@pytest.mark.parametrize(
    ("values", "stored"),
    [
        ([1, "a", None], ["1", "a", None]),
        ([True, 1.5], ["true", "1.5"]),
        ([["ab"], "cd"], ['["ab"]', "cd"]),
        ([2**70], [str(2**70)]),
        ([0.5, 2**60 + 1], ["0.5", str(2**60 + 1)]),
        ([{}], ["{}"]),
        ([{"a": [1]}, {"a": ["à"]}], ['{"a": [1]}', '{"a": ["à"]}']),
        ([{str(key): 1} for key in range(1001)], [f'{{"{key}": 1}}' for key in range(1001)]),
        ([json.loads("[" * 200 + "]" * 200)], ["[" * 200 + "]" * 200]),
    ],
)
@pytest.mark.parametrize("chunk", [1, 10**6])
def test_values_of_no_one_type_are_kept_as_text(reduce, write_records, monkeypatch, values, stored, chunk):
    monkeypatch.setattr(drafts, "_CHUNK_BYTES", chunk)
    write_records("in.jsonl", [{"text": "a", "odd": value} for value in values])
    assert "'odd'" in reduce("segment", "in.jsonl", "-o", "out.parquet").stderr
    assert pq.read_table("out.parquet")["odd"].to_pylist() == stored


def test_what_only_json_allows_stops_nothing(reduce, write_records):
    write_records("in.jsonl", [{"text": "😀 \\\ud83d", "x": float("inf"), "meta": {}}, {"text": "a", "meta": {"b": 1}}])
    reduce("segment", "in.jsonl", "-o", "out.parquet")
    first, _ = pq.read_table("out.parquet").drop_columns("segmented").to_pylist()
    assert first == {"text": "😀 \\\\ud83d", "x": float("inf"), "meta": {"b": None}}


@pytest.mark.parametrize("name", ["out.parquet", "out.xlsx"])
def test_a_table_without_rows_keeps_its_columns(reduce, small_model, name):
    reduce("score", "--lm", small_model, "--max-perplexity", "1", "-o", name, stdin="id,text\n1,mưa to\n")
    assert reduce("segment", name, "-o", "again.tsv").exit_code == 0
    header = "id text perplexity words unknown segmented"
    assert Path("again.tsv").read_text(encoding="utf-8-sig").split() == header.split()


def test_the_folders_of_a_partitioned_table_are_columns(reduce, records_from):
    table = pa.table({"text": ["a", "b", "c"], "topic": ["thể thao/bóng", None, "x"]})
    pq.write_to_dataset(table, "run=1", partition_cols=["topic"])
    reduce("segment", "run=1", "-o", "out.parquet")
    assert pq.read_table("out.parquet").drop_columns("segmented").sort_by("text") == table
    assert {record["topic"] for record in records_from("segment", "run=1")} == {"thể thao/bóng", None, "x"}
    assert sorted(read_texts(["run=1"], field="topic")) == ["", "thể thao/bóng", "x"]
    os.makedirs("both/topic=y")
    pq.write_table(table, "both/topic=y/0.parquet")
    assert [record["topic"] for record in records_from("segment", "both")] == table["topic"].to_pylist()


def test_an_index_of_consecutive_ids_outlasts_a_filter(reduce, small_model):
    index = {"kind": "range", "name": "id", "start": 100, "stop": 104, "step": 1}
    listed = {"pandas": json.dumps({"index_columns": [index], "columns": []})}
    pq.write_table(pa.table({"text": TEXTS}, metadata=listed), "in.parquet", row_group_size=2)
    reduce("score", "--lm", small_model, "in.parquet", "--max-perplexity", "1e9", "-o", "out.parquet")
    kept = pq.read_table("out.parquet")
    assert (kept["id"].to_pylist(), kept.schema.pandas_metadata["index_columns"]) == ([100, 103], ["id"])


@pytest.mark.parametrize("item", [pa.string(), pa.dictionary(pa.int32(), pa.string())])
def test_thousands_of_tiny_groups_are_joined(reduce, item):
    texts = [f"số {number}" for number in range(1000)]
    table = pa.table({"text": pa.array(texts, item), "tags": pa.array([[text] for text in texts], pa.list_(item))})
    with pq.ParquetWriter("in.parquet", table.schema) as file:
        for row in table.to_pylist():
            file.write_table(pa.Table.from_pylist([row], table.schema))
    reduce("segment", "in.parquet", "-o", "out.parquet")
    written = pq.ParquetFile("out.parquet")
    rows = [row for group in range(written.num_row_groups) for row in written.read_row_group(group).to_pylist()]
    assert rows == [row | {"segmented": row["text"]} for row in table.to_pylist()]
    assert written.num_row_groups < 100 or item != pa.string()


def test_odd_columns_have_a_form_in_json(records_from):
    took, tags = pa.array([timedelta(seconds=90)], pa.duration("ns")), pa.array([[b"\xff", b"a"]])
    table = pa.table({"text": ["a"], "took": took, "tags": tags.view(pa.list_(pa.string()))})
    table = table.append_column("until", [[datetime(9999, 12, 31)]])
    pq.write_table(table, "in.parquet", use_deprecated_int96_timestamps=True)  # as Hive does
    [record] = records_from("segment", "in.parquet")
    assert (record["took"], record["tags"], record["until"][:10]) == ("PT90S", ["/w==", "a"], "9999-12-31")


def test_a_page_that_fails_its_checksum_is_refused(refusal):
    how = {"compression": "none", "write_statistics": False, "write_page_checksum": True}
    pq.write_table(pa.table({"text": ["gạo 100"]}), "in.parquet", **how)
    Path("in.parquet").write_bytes(Path("in.parquet").read_bytes().replace(b" 100", b" 900"))
    assert "in.parquet: not a Parquet file, or damaged" in refusal("segment", "in.parquet")


def test_no_damaged_byte_loses_rows_unnoticed(reduce):
    pq.write_table(pa.table({"text": list("abcdefgh")}), "in.parquet", store_schema=False)
    data = Path("in.parquet").read_bytes()
    for at in range(len(data)):
        Path("bad.parquet").write_bytes(data[:at] + b"\2" + data[at + 1 :])
        with suppress(InputError):
            assert len(list(read_texts(["bad.parquet"]))) == 8


@pytest.mark.parametrize("output", ["out.parquet", "out.jsonl"])
def test_segmented_parquet_scores_as_jsonl_does(reduce, refusal, records_from, write_records, small_model, output):
    texts, score = [*TEXTS, "\xa0", "to\nmưa lạ"], ["score", "--lm", small_model, "--segmented"]
    write_records("in.jsonl", [{"text": text} for text in texts])
    pq.write_table(pa.table({"text": texts}), "in.parquet")
    reduce(*score, "in.parquet", "-o", output)
    written = [{name: row[name] for name in list(row)[:4]} for row in records_from("segment", output)]
    assert written == records_from(*score, "in.jsonl")
    pq.write_table(pa.table({"text": pa.array([b"a", b"\xff"]).view(pa.string())}), "in.parquet")
    assert "row 2: column 'text' holds bytes that are not UTF-8" in refusal(*score, "in.parquet", "-o", output)


def test_pandas_is_not_imported(small_model):
    pq.write_table(pa.table({"text": TEXTS}), "in.parquet")
    Path("pandas.py").write_text("import os; os._exit(9)")
    command = [sys.executable, "-c", "from cli import main; main()", "score", "--lm", small_model, "--segmented"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    subprocess.run([*command, "in.parquet", "--max-perplexity", "3", "-o", "out.parquet"], env=environment, check=True)
    assert pq.read_table("out.parquet")["text"].to_pylist() == ["mưa to"]


def test_a_folder_of_shards_makes_one_file(reduce, refusal):
    os.makedirs("shards/_temporary")
    Path("shards/_SUCCESS").touch()
    pq.write_table(pa.table({"text": ["a"], "n": [None]}), "shards/0.parquet")
    pq.write_table(pa.table({"text": pa.array([], pa.string()), "n": pa.nulls(0)}), "shards/1.parquet")
    for name in "shards/2.snappy.parquet", "shards/_temporary/0.parquet":
        pq.write_table(pa.table({"n": [2], "text": pa.array(["b"], pa.large_string())}), name)
    assert "passed over" not in reduce("segment", "shards", "-o", "out.parquet").stderr
    rows = [{"text": "a", "n": None, "segmented": "a"}, {"text": "b", "n": 2, "segmented": "b"}]
    assert pq.read_table("out.parquet").to_pylist() == rows
    pq.write_table(pa.table({"text": ["c"], "n": ["x"]}), "shards/3.parquet")
    assert "3.parquet: its columns differ" in refusal("segment", "shards", "-o", "out.parquet")
    assert list(read_texts(["shards"])) == ["a", "b", "c"]


def test_spark_sees_the_new_column_and_its_last_day(reduce):
    listed = {"type": "struct", "fields": [{"name": "text"}, {"name": "until"}]}
    table = pa.table({"text": ["a"], "until": [datetime(9999, 12, 31, tzinfo=UTC)]})
    with pq.ParquetWriter("in.parquet", table.schema, use_deprecated_int96_timestamps=True, store_schema=False) as file:
        file.write_table(table)
        file.add_key_value_metadata({shards.SPARK_SCHEMA: json.dumps(listed)})
    reduce("segment", "in.parquet", "-o", "out.parquet")
    written = pq.read_table("out.parquet")
    assert written["until"][0].as_py().year == 9999
    assert json.loads(written.schema.metadata[shards.SPARK_SCHEMA])["fields"][-1]["name"] == "segmented"


class Interrupted(Segmenting):
    armed = True

    def __call__(self, batch, output_format):
        if self.armed and batch[0][0].numbers[0] > 5000:
            raise KeyboardInterrupt
        return super().__call__(batch, output_format)


def test_jobs_and_resuming_give_the_same_file_and_a_huge_group_is_parted(reduce, monkeypatch):
    monkeypatch.setattr(parquet_writing, "GROUP_BYTES", 100_000)
    texts = [f"Giá rau ở chợ số {number} đã giảm nhẹ." for number in range(10_000)]
    pq.write_table(pa.table({"text": texts}), "in.parquet")
    run(Segmenting(), ["in.parquet"], "many.parquet", jobs=3)
    with pytest.raises(KeyboardInterrupt):
        run(Interrupted(), ["in.parquet"], "resumed.parquet", jobs=1)
    monkeypatch.setattr(Interrupted, "armed", False)
    assert run(Interrupted(), ["in.parquet"], "resumed.parquet", jobs=1, resume=True).resumed_after
    assert Path("many.parquet").read_bytes() == Path("resumed.parquet").read_bytes()
    assert pq.read_metadata("many.parquet").num_row_groups > 3
    segmented = pq.read_table("many.parquet")["segmented"].to_pylist()
    assert [text.replace("_", " ").replace(" .", ".") for text in segmented] == texts


def test_piped_parquet_goes_to_several_processes(reduce, small_model):
    pq.write_table(pa.table({"text": ["mưa to " * 100] * 2000}), "in.parquet")
    options = "--lm", small_model, "--segmented", "--input-format", "parquet", "--jobs", "2"
    reduce("score", *options, "-o", "out.parquet", stdin=Path("in.parquet").read_bytes())
    assert pq.read_table("out.parquet")["words"].to_pylist() == [200] * 2000


def test_a_failed_pipe_names_only_a_file_that_holds_its_records(refusal):
    texts = pa.array([b"a " * 500] * 1000 + [b"\xff"]).view(pa.string())
    pq.write_table(pa.table({"text": texts}), "in.parquet")
    command, data = ("segment", "--input-format", "parquet", "-o"), Path("in.parquet").read_bytes()
    assert " are in " not in refusal(*command, "out.parquet", stdin=data)
    assert os.listdir() == ["in.parquet"]
    kept = Path(refusal(*command, "out.jsonl", stdin=data).rpartition(" are in ")[2])
    assert json.loads(kept.read_text().splitlines()[0])["text"] == "a " * 500


def test_a_bad_row_is_placed_or_skipped(reduce, refusal):
    pq.write_table(pa.table({"text": pa.array([b"a", b"\xff", b"c"]).view(pa.string()), "n": [1, 2, 3]}), "in.parquet")
    assert "in.parquet row 2: column 'text' holds bytes that are not UTF-8" in refusal("segment", "in.parquet")
    assert "row 1: column 'n' holds 1, which is not text" in refusal("segment", "in.parquet", "--field", "n")
    assert """no column 'body' (it has "text", "n")""" in refusal("segment", "in.parquet", "--field", "body")
    reduce("segment", "in.parquet", "--skip-bad", "-o", "out.parquet")
    assert pq.read_table("out.parquet")["n"].to_pylist() == [1, 3]


def test_a_pipe_a_damaged_file_and_a_missing_library(reduce, refusal, monkeypatch):
    pq.write_table(pa.table({"text": ["a"], "reference": [["b", "c"]]}), "in.parquet")
    assert list(read_alternatives(["in.parquet"], field="reference")) == [["b", "c"]]
    data = Path("in.parquet").read_bytes()
    assert "--input-format parquet" in refusal("segment", stdin=data)
    reduce("segment", "--input-format", "parquet", "-o", "out.parquet", stdin=data)
    assert pq.read_table("out.parquet")["segmented"].to_pylist() == ["a"]
    for damaged in data[:-20], b"", data[:4] + bytes(30) + data[34:]:
        Path("bad.parquet").write_bytes(damaged)
        assert "bad.parquet: not a Parquet file, or damaged" in refusal("segment", "bad.parquet")
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name == "pyarrow" else find(name))
    for arguments in ["in.parquet"], ["-o", "new.parquet"]:
        assert "pip install '.[parquet]'" in refusal("segment", *arguments)


def test_topics_may_be_named_by_folders(reduce):
    table = pa.table({"text": ["Đội bóng thắng trận.", "Giá vàng tăng."], "topic": ["bóng", "vàng"]})
    pq.write_to_dataset(table, "shards", partition_cols=["topic"])
    assert "2 documents, 2 topics" in reduce("train-topics", "shards", "-o", "model").stderr


def test_a_compressed_pipe_is_not_taken_for_another_encoding(refusal):
    assert "is compressed; pipe it through zstd -dc" in refusal("segment", stdin=zstd.compress(b"a"))


def test_zstd_has_frames_and_long_windows_and_may_be_cut_short(reduce, refusal):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 30})
    data = packer.compress(b'{"text": "a"}\n') + packer.flush() + zstd.compress(b'{"text": "b"}\n')
    Path("in.jsonl.zst").write_bytes(data)
    reduce("segment", "in.jsonl.zst", "-o", "out.jsonl.zst")
    assert [json.loads(line)["segmented"] for line in zstd.open("out.jsonl.zst").read().splitlines()] == ["a", "b"]
    for damaged in data[:-3], b"not zstd":
        Path("in.jsonl.zst").write_bytes(damaged)
        assert "in.jsonl.zst: cannot be decompressed" in refusal("segment", "in.jsonl.zst", "-o", "other.jsonl")
