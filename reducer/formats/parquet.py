"""Reading Parquet: a few rows at a time, and only the columns that are needed."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lm.errors import InputError
from reducer.formats.block import Columns, Parsed
from reducer.formats.cells import CellBlock, new_header, shown, slices
from reducer.formats.jsonl import is_list_of_texts
from reducer.formats.sources import Source

SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
ROWS = b"rows"
_BATCH_BYTES = 1 << 20
_BATCH_ROWS = 1024  # the stored size of repeated values says little about their size in memory


@dataclass
class ParquetBlock(CellBlock):
    def text_of(self, cell: Any) -> Any:
        if isinstance(cell, bytes):  # older programs store text so
            with suppress(UnicodeDecodeError):
                return cell.decode()
            raise ValueError("holds bytes that are not UTF-8 text")
        if cell is None or cell != cell or (self.lists and is_list_of_texts(cell)):
            return cell if isinstance(cell, list) else ""
        raise ValueError(f"holds {shown(cell):.40}, which is not text")

    def with_columns(self, parsed: Parsed, columns: Columns, format: str) -> Any:
        """The draft of a Parquet file has, in an Arrow stream, only each row's place in the block and its new cells."""
        if format != "parquet":
            return super().with_columns(parsed, columns, format)
        texts, places = self.cells[self.positions[0]], [at for _, at in parsed.records]
        missing = np.array([texts[at] is None for at in places], bool) if None in texts else None
        arrays = [pa.array(places, pa.int64()), *(pa.array(cells, mask=missing) for cells in columns.values())]
        batch, sink = pa.record_batch(arrays, ["", *columns], metadata={ROWS: str(len(texts))}), io.BytesIO()
        with pa.ipc.new_stream(sink, batch.schema) as stream:
            stream.write_batch(batch)
        return sink.getvalue()


def read_blocks(
    source: Source, fields: Sequence[str], others: Sequence[str] | None, on_read: Callable[[int], object] | None
) -> Iterator[ParquetBlock]:
    """`others` are the columns that are needed besides the fields; None stands for all."""
    with opened(source) as file:
        header = new_header(file.schema_arrow.names)
        positions = [header.position(name, source.name) for name in fields]
        needed = sorted({*positions, *(header.position(name, source.name) for name in others or ())})
        if others is None or len(set(header.names)) < len(header.names):
            needed, names = list(range(len(header.names))), None
        else:
            names = [header.names[position] for position in needed]
        total, done = file.metadata.num_rows, 0
        if not total:
            yield ParquetBlock(0, source.name, header, positions, True, [], {position: [] for position in needed})
        for group in range(file.num_row_groups):
            for batch in batches(file, group, names):
                cells = dict(zip(needed, map(_values, batch.columns), strict=True))
                numbers, done = range(done + 1, done + len(batch) + 1), done + len(batch)
                for part, size in slices(len(batch), _size(batch, cells[positions[0]])):
                    own = {position: column[part] for position, column in cells.items()}
                    yield ParquetBlock(size, source.name, header, positions, True, numbers[part], own)
                if on_read:
                    on_read((source.size or 0) * len(batch) // total)


@contextmanager
def opened(source: Source) -> Iterator[pq.ParquetFile]:
    with source.open_seekable() as stream, _explained(source.name):
        # Spark's times are in microseconds. As nanoseconds, a date such as 9999-12-31 would wrap round.
        unit = "us" if SPARK_SCHEMA in (pq.read_metadata(stream).metadata or {}) else None
        yield pq.ParquetFile(stream, buffer_size=_BATCH_BYTES, pre_buffer=False, coerce_int96_timestamp_unit=unit)


def batches(file: pq.ParquetFile, group: int, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
    stored = file.metadata.row_group(group)
    rows = min(_BATCH_BYTES * stored.num_rows // max(stored.total_byte_size, 1) + 1, _BATCH_ROWS)
    return file.iter_batches(rows, [group], columns, use_threads=False)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{name}: not a Parquet file, or damaged or cut short ({error!s:.200})") from error


def _size(batch: pa.RecordBatch, texts: list[Any]) -> int:
    """The characters of its texts, or more where other columns outweigh them."""
    return max(sum([len(text) for text in texts if isinstance(text, str)]), batch.nbytes // 8)


def _values(column: pa.Array) -> list[Any]:
    if (plain := _with_times_as_text(column.type)) != column.type:
        column = column.cast(plain)
    try:
        return column.to_pylist()
    except UnicodeDecodeError:  # which only some of its rows may be to blame for
        return list(map(_decoded, column.cast(pa.large_binary()).to_pylist()))


def _decoded(cell: bytes | None) -> str | bytes | None:
    try:
        return cell if cell is None else cell.decode()
    except UnicodeDecodeError:
        return cell


def _with_times_as_text(kind: pa.DataType) -> pa.DataType:
    """Python's own times have no nanoseconds, and end with the year 9999."""

    def converted(field: pa.Field) -> pa.Field:
        return field.with_type(_with_times_as_text(field.type))

    if pa.types.is_temporal(kind):
        return pa.string()
    if pa.types.is_struct(kind):
        return pa.struct(list(map(converted, kind)))
    if pa.types.is_map(kind):
        return pa.map_(converted(kind.key_field), converted(kind.item_field))
    if hasattr(kind, "value_field") and converted(kind.value_field) != kind.value_field:
        return pa.large_list(converted(kind.value_field))
    return kind
