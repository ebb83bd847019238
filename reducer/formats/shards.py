"""A Parquet file as Arrow batches, with the columns that are kept outside its pages."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lm.errors import InputError
from reducer.formats.sources import Source

SPARK_SCHEMA, PANDAS_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata", b"pandas"
TYPES = {str: pa.string(), float: pa.float64(), int: pa.int64(), bool: pa.bool_()}
_BATCH_BYTES = 1 << 20
_BATCH_ROWS = 1024  # the stored size of repeated values says little about their size in memory
_FEW_GROUPS = 64


class Shard:
    def __init__(self, source: Source, stream: IO[bytes]) -> None:
        self._layout = pq.read_metadata(stream)
        # Hive and Spark store times such as 9999-12-31, which would wrap round in the nanoseconds of pandas.
        unit = None if PANDAS_SCHEMA in (self._layout.metadata or {}) else "us"
        self._file = pq.ParquetFile(
            stream,
            metadata=self._layout,
            buffer_size=_BATCH_BYTES,
            pre_buffer=False,
            coerce_int96_timestamp_unit=unit,
            page_checksum_verification=True,
        )
        stored = self._file.schema_arrow
        self._groups = list(map(self._layout.row_group, range(self._layout.num_row_groups)))
        self.rows: int = sum(group.num_rows for group in self._groups)
        if self.rows != self._layout.num_rows:
            raise pa.ArrowInvalid("its counts of rows disagree")
        self._indexes, metadata = _named_ranges(stored, self.rows)
        self._constants = {name: value for name, value in source.partition if name not in stored.names}
        more = pa.schema(dict.fromkeys(self._indexes, pa.int64()) | dict.fromkeys(self._constants, pa.string()))
        self.schema = pa.schema([*stored, *more], metadata)

    @property
    def compression(self) -> str | None:
        return self._groups[0].column(0).compression if self.rows and self._layout.num_columns else None

    def groups(self, columns: Sequence[str] | None = None) -> Iterator[Iterator[pa.RecordBatch]]:
        """The batches of each row group. Where there are many tiny groups, several count as one."""
        enough = min(_BATCH_BYTES, sum(each.total_byte_size for each in self._groups) // _FEW_GROUPS)
        if any(kind.num_fields and "dictionary<" in str(kind) for kind in self.schema.types):
            enough = 0  # pyarrow reads such a column only within one group
        first = done = rows = size = 0
        for end, group in enumerate(self._groups, 1):
            rows, size = rows + group.num_rows, size + group.total_byte_size
            if rows and (size >= enough or end == len(self._groups)):
                step = min(_BATCH_BYTES * rows // max(size, 1) + 1, _BATCH_ROWS)
                batches = self._file.iter_batches(step, range(first, end), columns, use_threads=False)
                yield self._completed(batches, done, done + rows)
                first, done, rows, size = end, done + rows, 0, 0

    def _completed(self, batches: Iterator[pa.RecordBatch], done: int, end: int) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            rows = len(batch)
            for name, index in self._indexes.items():
                batch = batch.append_column(name, array_of(index[done : done + rows], int))
            for name, value in self._constants.items():
                batch = batch.append_column(name, array_of([value] * rows, str))
            done += rows
            yield batch
        if done != end:  # pyarrow would pass over the loss
            raise pa.ArrowInvalid(f"rows are missing after row {done:,}")


@contextmanager
def opened(source: Source) -> Iterator[Shard]:
    with source.open_seekable() as stream:
        try:
            yield Shard(source, stream)
        except MemoryError:
            raise
        except (pa.ArrowException, OSError, UnicodeError) as error:
            cause = f"not a Parquet file, or damaged or cut short ({str(error).strip():.200})"
            raise InputError(f"{source.name}: {cause}") from error


def array_of(cells: Sequence[Any], kind: type) -> pa.Array:
    """As `pyarrow.array`, which would spend a quarter of a second importing pandas, wherever that is installed."""
    valid = None
    if None in cells:
        valid, cells = bits([cell is not None for cell in cells]), [kind() if cell is None else cell for cell in cells]
    if kind is str:
        encoded = [cell.encode() for cell in cells]
        data = [np.cumsum([0, *map(len, encoded)], dtype=np.int32), b"".join(encoded)]
    else:
        data = [np.array(cells, kind)]
    return pa.Array.from_buffers(TYPES[kind], len(cells), [valid, *map(pa.py_buffer, data)])


def bits(flags: Sequence[bool] | np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _named_ranges(schema: pa.Schema, rows: int) -> tuple[dict[str, range], dict[bytes, bytes] | None]:
    """Pandas stores an index of consecutive ids only as its ends, which a filter would void. It becomes a column."""
    with suppress(KeyError, TypeError, ValueError):
        listed = json.loads(schema.metadata[PANDAS_SCHEMA])
        [index] = listed["index_columns"]
        name, ids = index["name"], range(index["start"], index["stop"], index["step"])
        if isinstance(name, str) and name not in schema.names and len(ids) == rows:
            column = {"name": name, "field_name": name, "pandas_type": "int64", "numpy_type": "int64", "metadata": None}
            listed |= {"index_columns": [name], "columns": [*listed["columns"], column]}
            return {name: ids}, schema.metadata | {PANDAS_SCHEMA: json.dumps(listed).encode()}
    return {}, schema.metadata
