"""Reading Parquet: a few rows at a time, and only the columns that are needed."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from operator import length_hint
from typing import Any

import pyarrow as pa

from reducer.formats.block import Columns, Parsed
from reducer.formats.cells import CellBlock, shown, slices
from reducer.formats.header import Header
from reducer.formats.jsonl import is_list_of_texts
from reducer.formats.shards import array_of, opened
from reducer.formats.sources import Source

ROWS = b"rows"
_AS_BYTES = {pa.string(): pa.binary(), pa.large_string(): pa.large_binary()}


@dataclass
class _Texts(Sequence[Any]):
    """Strings that stay in Arrow until they are read: in a worker, or never if a job can take their bytes."""

    array: pa.Array

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._decoded)

    def __getitem__(self, index: Any) -> Any:
        return self._decoded[index]

    def __contains__(self, value: object) -> bool:
        return bool(self.array.null_count) if value is None else value in self._decoded

    @cached_property
    def _decoded(self) -> list[Any]:
        return _values(self.array)


@dataclass
class ParquetBlock(CellBlock):
    def parse_as_utf8(self) -> Parsed | None:
        if isinstance(texts := self.cells[self.positions[0]], _Texts):
            with suppress(pa.ArrowInvalid):
                texts.array.validate(full=True)
                encoded = texts.array.view(_AS_BYTES[texts.array.type]).to_pylist()
                return Parsed([[text or b"" for text in encoded]], list(zip(self.numbers, count())))
        return None

    def text_of(self, cell: Any) -> Any:
        if isinstance(cell := _decoded(cell), str):  # older programs store text as bytes
            return cell
        if isinstance(cell, bytes):
            raise ValueError("holds bytes that are not UTF-8 text")
        if cell is None or cell != cell or (self.lists and is_list_of_texts(cell)):
            return cell if isinstance(cell, list) else ""
        raise ValueError(f"holds {shown(cell):.40}, which is not text")

    def with_columns(self, parsed: Parsed, columns: Columns, format: str) -> Any:
        """The draft of a Parquet file has, in an Arrow stream, only each row's place in the block and its new cells."""
        if format != "parquet":
            return super().with_columns(parsed, columns, format)
        texts, places = self.cells[self.positions[0]], [at for _, at in parsed.records]
        arrays = [array_of(places, int)]
        for cells in columns.values():
            if None in texts:
                cells = [None if texts[at] is None else cell for at, cell in zip(places, cells, strict=True)]
            kind = next((type(cell) for cell in cells if cell is not None), None)
            arrays.append(array_of(cells, kind) if kind else pa.nulls(len(cells)))
        batch, sink = pa.record_batch(arrays, ["", *columns], metadata={ROWS: str(len(texts))}), io.BytesIO()
        with pa.ipc.new_stream(sink, batch.schema) as stream:
            stream.write_batch(batch)
        return sink.getvalue()


def read_blocks(
    source: Source, fields: Sequence[str], others: Sequence[str] | None, on_read: Callable[[int], object] | None
) -> Iterator[ParquetBlock]:
    """`others` are the columns that are needed besides the fields; None stands for all."""
    with opened(source) as shard:
        header, done = Header(shard.schema.names), 0
        positions = [header.position(name, source.name) for name in fields]
        needed = sorted({*positions, *(header.position(name, source.name) for name in others or ())})
        names = [header.names[position] for position in needed]
        if whole := others is None or len(set(header.names)) < len(header.names):
            needed = list(range(len(header.names)))
        if not shard.rows:
            yield ParquetBlock(0, source.name, header, positions, True, [], {position: [] for position in needed})
        for batch in chain.from_iterable(shard.groups(None if whole else names)):
            arrays = dict(zip(needed, batch.columns if whole else map(batch.column, names), strict=True))
            strings = arrays[positions[0]] if arrays[positions[0]].type in _AS_BYTES else None
            cells = {at: _values(array) for at, array in arrays.items() if array is not strings}
            # Vietnamese has about three characters in four bytes. Other columns may outweigh the texts.
            characters = sum(map(length_hint, cells[positions[0]])) if strings is None else strings.nbytes * 3 // 4
            numbers, done = range(done + 1, done + len(batch) + 1), done + len(batch)
            for part, size in slices(len(batch), max(characters, batch.nbytes // 8)):
                # A copy, since a slice would take the whole batch with it to a worker.
                own: dict[int, Sequence[Any]] = {
                    at: cells[at][part] if at in cells else _Texts(pa.concat_arrays([array[part]]))
                    for at, array in arrays.items()
                }
                yield ParquetBlock(size, source.name, header, positions, True, numbers[part], own)
            if on_read:
                on_read((source.size or 0) * len(batch) // shard.rows)


def _values(column: pa.Array) -> list[Any]:
    if (plain := _mapped(column.type, _for_python)) != column.type:
        column = column.cast(plain, safe=False)
    try:
        return column.to_pylist()
    except UnicodeDecodeError:  # which only some of its rows may be to blame for
        return _decoded(column.cast(_mapped(plain, _as_bytes)).to_pylist())


def _decoded(value: Any) -> Any:
    """With all the bytes in it that are UTF-8 as text."""
    if isinstance(value, list | tuple):
        return list(map(_decoded, value))
    if isinstance(value, dict):
        return {name: _decoded(each) for name, each in value.items()}
    with suppress(UnicodeDecodeError):
        return value.decode() if isinstance(value, bytes) else value
    return value


def _for_python(kind: pa.DataType) -> pa.DataType:
    """Its own times have no nanoseconds, and end with the year 9999."""
    return pa.duration("us") if pa.types.is_duration(kind) else pa.string() if pa.types.is_temporal(kind) else kind


def _as_bytes(kind: pa.DataType) -> pa.DataType:
    is_text = kind in (pa.string(), pa.large_string(), pa.string_view()) or pa.types.is_dictionary(kind)
    return pa.large_binary() if is_text else kind


def _mapped(kind: pa.DataType, change: Callable[[pa.DataType], pa.DataType]) -> pa.DataType:
    """The type, with a change to each plain one within it."""

    def converted(field: pa.Field) -> pa.Field:
        return field.with_type(_mapped(field.type, change))

    if pa.types.is_struct(kind):
        return pa.struct(list(map(converted, kind)))
    if pa.types.is_map(kind):
        return pa.map_(converted(kind.key_field), converted(kind.item_field))
    if hasattr(kind, "value_field") and (item := converted(kind.value_field)) != kind.value_field:
        return pa.large_list(item)
    return change(kind)
