"""Writing Parquet. A file cannot be added to, so a run keeps a draft, and the file is made from that at the end."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lm.errors import InputError
from reducer.formats.header import Header
from reducer.formats.parquet import ROWS
from reducer.formats.parquet_records import write_records
from reducer.formats.shards import SPARK_SCHEMA, TYPES, bits, opened
from reducer.formats.sources import Source

Added = Mapping[str, type]  # the columns that each record has gained

GROUP_BYTES = 1 << 24  # the most of a row group in memory
_SPARK_TYPES = {pa.string(): "string", pa.float64(): "double", pa.int64(): "long"}
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}  # where the writer has another name


def writer(added: Added, sources: Sequence[Source]) -> Callable[[IO[bytes], IO[bytes]], None]:
    """Shards that cannot make one file are refused here, before any work is done."""
    if any(source.format == "parquet" for source in sources):
        return partial(_extend, sources, *_common_schema(sources), added)
    return partial(write_records, added)


def _common_schema(sources: Sequence[Source]) -> tuple[pa.Schema, str]:
    """That of all the shards, in one of which a column may hold only nulls; and their compression."""
    schema, codec = None, None
    for source in sources:
        if source.format != "parquet":
            raise InputError(f"{source.name}: is not Parquet, as the other input is; write them one at a time")
        with opened(source) as shard:
            own, codec = shard.schema, codec or shard.compression
        if schema is None:
            schema = own
        elif own != schema:
            try:
                if odd := set(own.names) ^ set(schema.names):
                    raise pa.ArrowInvalid(f"only one has {min(odd)!r}")
                schema = pa.unify_schemas([schema, own], promote_options="permissive")
            except pa.ArrowException as error:
                raise InputError(
                    f"{source.name}: its columns differ from those of {sources[0].name} ({error}); "
                    "write them one at a time, or to a .jsonl file"
                ) from error
    return schema, _CODECS.get(codec or "", codec or "ZSTD")


def _extend(sources: Sequence[Source], old: pa.Schema, codec: str, added: Added, draft: Any, stream: IO[bytes]) -> None:
    """Join the draft's columns to the input's own, which never leave Arrow."""
    new = [pa.field(Header(old.names).new_name(name), TYPES[kind]) for name, kind in added.items()]
    schema = _listed_for_spark(pa.schema([*old, *new], old.metadata))
    additions = _Additions(draft, new)
    with pq.ParquetWriter(stream, schema, compression=codec) as file:
        for table in chain.from_iterable(_groups(source, old) for source in sources):
            places, columns = additions.take(len(table))
            if len(places):
                own = table.columns if len(places) == len(table) else _only(table, places)
                file.write_table(pa.Table.from_arrays([*own, *columns], schema=schema))
            table = own = None  # or two groups would be in memory while the next is read


class _Additions:
    """Reads what `ParquetBlock` drafted."""

    def __init__(self, draft: Any, fields: list[pa.Field]) -> None:
        self._draft, self._schema = draft, pa.schema(fields)
        self._places, self._batches = [np.empty(0, np.int64)], list[pa.RecordBatch]()
        self._rows = 0  # of the input, that those cover

    def take(self, rows: int) -> tuple[np.ndarray, list[pa.ChunkedArray]]:
        """Which of the input's next rows stay, and their new columns."""
        while self._rows < rows:
            if not self._draft.peek(1):
                raise InputError("the input changed during the run")
            [batch] = pa.ipc.open_stream(self._draft)
            places, *columns = batch.columns
            self._places.append(np.frombuffer(places.buffers()[1], np.int64, len(places)) + self._rows)
            self._batches.append(pa.record_batch(columns, schema=self._schema))
            self._rows += int(batch.schema.metadata[ROWS])
        places, table = np.concatenate(self._places), pa.Table.from_batches(self._batches, self._schema)
        count = places.searchsorted(rows)
        self._places, self._batches, self._rows = [places[count:] - rows], table[count:].to_batches(), self._rows - rows
        return places[:count], table[:count].columns


def _groups(source: Source, schema: pa.Schema) -> Iterator[pa.Table]:
    """Its own row groups, a large one in parts."""

    def table_of(batches: list[pa.RecordBatch]) -> pa.Table:
        table = pa.Table.from_batches(batches)
        try:
            return table if table.schema == schema else table.select(schema.names).cast(schema)
        except pa.ArrowException as error:
            raise InputError(f"{source.name} holds a value that the other shards' type cannot ({error})") from error

    with opened(source) as shard:
        for group in shard.groups():
            held, size = [], 0
            for batch in group:
                held.append(batch)
                if (size := size + batch.nbytes) >= GROUP_BYTES:
                    yield table_of(held)
                    held, size = [], 0
            if held:
                yield table_of(held)


def _only(table: pa.Table, places: np.ndarray) -> list[pa.ChunkedArray | pa.Array]:
    """The columns of those rows."""
    mask = np.zeros(len(table), bool)
    mask[places] = True
    wanted, columns = pa.Array.from_buffers(pa.bool_(), len(mask), [None, bits(mask)]), []
    for column in table.columns:
        try:
            columns.append(column.filter(wanted))
        except pa.ArrowNotImplementedError:  # as for string_view, which can only be sliced
            whole, runs = column.combine_chunks(), np.flatnonzero(np.diff(mask, prepend=False, append=False))
            columns.append(pa.concat_arrays([whole[start:end] for start, end in runs.reshape(-1, 2).tolist()]))
    return columns


def _listed_for_spark(schema: pa.Schema) -> pa.Schema:
    """Spark sees only the columns that its own entry lists. An entry that cannot list them all is left out."""
    with suppress(KeyError, TypeError, ValueError):
        listed = json.loads(schema.metadata[SPARK_SCHEMA])
        known = {field["name"] for field in listed["fields"]}
        listed["fields"] += [
            {"name": field.name, "type": _SPARK_TYPES[field.type], "nullable": True, "metadata": {}}
            for field in schema
            if field.name not in known
        ]
        return schema.with_metadata(schema.metadata | {SPARK_SCHEMA: json.dumps(listed).encode()})
    return schema.with_metadata({key: value for key, value in (schema.metadata or {}).items() if key != SPARK_SCHEMA})
