"""Writing Parquet. A file cannot be added to, so a run keeps a draft, and the file is made from that at the end."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lm.errors import InputError
from reducer.formats.cells import new_header
from reducer.formats.jsonl import read_object
from reducer.formats.parquet import ROWS, SPARK_SCHEMA, batches, opened
from reducer.formats.sources import Source

Added = Mapping[str, type]  # the columns that each record has gained

GROUP_BYTES = 1 << 24  # the most of a row group in memory
_JSON_BYTES = 1 << 22
_TYPES = {str: "string", float: "double", int: "int64"}
_SPARK_TYPES = _TYPES | {int: "long"}
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}  # where the writer has another name


def writer(added: Added, sources: Sequence[Source]) -> Callable[[IO[bytes], IO[bytes]], None]:
    """Shards that cannot make one file are refused here, before any work is done."""
    if any(source.format == "parquet" for source in sources):
        return partial(_extend, sources, *_common_schema(sources), added)
    return partial(_from_records, added)


def _common_schema(sources: Sequence[Source]) -> tuple[pa.Schema, str]:
    """That of all the shards, in one of which a column may hold only nulls; and their compression."""
    schema, codec = None, None
    for source in sources:
        if source.format != "parquet":
            raise InputError(f"{source.name}: is not Parquet, as the other input is; write them one at a time")
        with opened(source) as file:
            own = file.schema_arrow
            if file.num_row_groups and own and not codec:
                codec = file.metadata.row_group(0).column(0).compression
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
    added = dict(zip(map(new_header(old.names).new_name, added), added.values(), strict=True))
    new = [pa.field(name, _TYPES[kind]) for name, kind in added.items()]
    schema = pa.schema([*old, *new], _metadata(old.metadata or {}, added))
    additions = _Additions(draft, new)
    with _writable("the input"), pq.ParquetWriter(stream, schema, compression=codec) as file:
        for table in chain.from_iterable(map(_groups, sources)):
            places, columns = additions.take(len(table))
            if table.schema != old:
                table = table.select(old.names).cast(old)
            if len(places):
                own = table.columns if len(places) == len(table) else [_only(each, places) for each in table.columns]
                file.write_table(pa.Table.from_arrays([*own, *columns], schema=schema))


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
            self._places.append(places.to_numpy() + self._rows)
            self._batches.append(pa.record_batch(columns, schema=self._schema))
            self._rows += int(batch.schema.metadata[ROWS])
        places, table = np.concatenate(self._places), pa.Table.from_batches(self._batches, self._schema)
        count = places.searchsorted(rows)
        self._places, self._batches, self._rows = [places[count:] - rows], table[count:].to_batches(), self._rows - rows
        return places[:count], table[:count].columns


def _groups(source: Source) -> Iterator[pa.Table]:
    """Its own row groups, a large one in parts."""
    with opened(source) as file:
        for group in range(file.num_row_groups):
            held, size = [], 0
            for batch in batches(file, group):
                held.append(batch)
                if (size := size + batch.nbytes) >= GROUP_BYTES:
                    yield pa.Table.from_batches(held)
                    held, size = [], 0
            if held:
                yield pa.Table.from_batches(held)


def _only(column: pa.ChunkedArray, places: np.ndarray) -> pa.ChunkedArray | pa.Array:
    mask = np.zeros(len(column), bool)
    mask[places] = True
    try:
        return column.filter(mask)
    except pa.ArrowNotImplementedError:  # as for string_view, which can only be sliced
        whole, runs = column.combine_chunks(), np.flatnonzero(np.diff(mask, prepend=False, append=False))
        return pa.concat_arrays([whole[start:end] for start, end in runs.reshape(-1, 2).tolist()])


def _metadata(metadata: dict[bytes, bytes], added: Added) -> dict[bytes, bytes]:
    """Spark sees only the columns that its own entry lists."""
    if SPARK_SCHEMA not in metadata:
        return metadata
    listed = json.loads(metadata[SPARK_SCHEMA])
    listed["fields"] += [
        {"name": name, "type": _SPARK_TYPES[kind], "nullable": True, "metadata": {}} for name, kind in added.items()
    ]
    return metadata | {SPARK_SCHEMA: json.dumps(listed).encode()}


def _from_records(added: Added, draft: IO[bytes], stream: IO[bytes]) -> None:
    """The draft has a line of JSON for each record. It is read twice, since the last may add a column or widen one."""
    fields: dict[str, pa.Schema] = {}
    for records in _records(draft):
        for name in dict.fromkeys(chain.from_iterable(records)):
            with _writable(f"the field {name!r}"):
                own = pa.schema({name: pa.array([record.get(name) for record in records]).type})
                fields[name] = pa.unify_schemas([fields.get(name, own), own], promote_options="permissive")
    for name, kind in added.items():
        if name not in fields or fields[name].types == [pa.null()]:
            fields[name] = pa.schema({name: _TYPES[kind]})
    schema = pa.schema([each.field(0) for each in fields.values()])
    with _writable("a field"):
        file = pq.ParquetWriter(stream, schema, compression="ZSTD")
    with file:
        for records in _records(draft):
            columns = []
            for field in schema:
                with _writable(f"the field {field.name!r}"):
                    columns.append(pa.array([record.get(field.name) for record in records], field.type))
            file.write_table(pa.Table.from_arrays(columns, schema=schema))


def _records(draft: IO[bytes]) -> Iterator[list[dict[str, Any]]]:
    draft.seek(0)
    while lines := draft.readlines(_JSON_BYTES):
        yield [read_object(line.decode()) for line in lines]


@contextmanager
def _writable(what: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, OverflowError, UnicodeError) as error:
        raise InputError(f"Parquet cannot hold all the values of {what} ({error!s:.200})") from error
