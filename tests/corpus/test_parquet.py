"""Parquet and zstd, in and out."""

import csv
import importlib.util
import json
import os
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lm.base.files import zstd
from reducer.formats import parquet, parquet_writing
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
    monkeypatch.setattr(parquet_writing, "_JSON_BYTES", 1)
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


@pytest.mark.parametrize("values", [[1, "a"], [2**70], [{}], [0.5, 2**60 + 1], ["\ud83d"]])
def test_values_that_no_column_holds_are_refused_and_the_work_is_kept(refusal, write_records, values):
    write_records("in.jsonl", [{"text": "a", "odd": value} for value in values] * 100)
    message = refusal("segment", "in.jsonl", "-o", "out.parquet")
    assert "odd" in message and not Path("out.parquet").exists()
    assert len(Path(message.rpartition(" are in ")[2]).read_bytes().splitlines()) == 100 * len(values)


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
        file.add_key_value_metadata({parquet.SPARK_SCHEMA: json.dumps(listed)})
    reduce("segment", "in.parquet", "-o", "out.parquet")
    written = pq.read_table("out.parquet")
    assert written["until"][0].as_py().year == 9999
    assert json.loads(written.schema.metadata[parquet.SPARK_SCHEMA])["fields"][-1]["name"] == "segmented"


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


def test_zstd_has_frames_and_long_windows_and_may_be_cut_short(reduce, refusal):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 30})
    data = packer.compress(b'{"text": "a"}\n') + packer.flush() + zstd.compress(b'{"text": "b"}\n')
    Path("in.jsonl.zst").write_bytes(data)
    reduce("segment", "in.jsonl.zst", "-o", "out.jsonl.zst")
    assert [json.loads(line)["segmented"] for line in zstd.open("out.jsonl.zst").read().splitlines()] == ["a", "b"]
    for damaged in data[:-3], b"not zstd":
        Path("in.jsonl.zst").write_bytes(damaged)
        assert "in.jsonl.zst: cannot be decompressed" in refusal("segment", "in.jsonl.zst", "-o", "other.jsonl")
