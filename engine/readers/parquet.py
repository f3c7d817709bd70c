"""Parquet files."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from engine.readers import limits
from engine.readers.names import tidy
from engine.readers.selection import Selection
from engine.readers.table import Column, Table


def read_parquet(path: Path, _selection: Selection) -> Table:
    limits.TABLE_BYTES.check(path.stat().st_size)
    source = path.open("rb")  # outside the `try`, as Arrow reports damage as an OSError too
    try:
        with source, pq.ParquetFile(source, pre_buffer=False) as file:
            limits.check_table(file.metadata.num_rows, file.metadata.num_columns)
            batches, unpacked = [], 0
            for batch in file.iter_batches(batch_size=4096, use_threads=False):
                unpacked += batch.nbytes
                limits.ARRAY_BYTES.check(unpacked)
                batches.append(batch)
            data = pa.Table.from_batches(batches, file.schema_arrow)
        index = (data.schema.pandas_metadata or {}).get("index_columns", [])
        columns = [_column(name, cells, name in index) for name, cells in zip(data.column_names, data, strict=True)]
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"the file is damaged, or not Parquet ({error})") from None
    return Table(columns, np.arange(1, data.num_rows + 1))


def _column(name: str, cells: pa.ChunkedArray, is_index: bool) -> Column:
    kind = cells.type
    aside = "the pandas index" if is_index else None
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return Column(tidy(name), pc.cast(cells, pa.float64(), safe=False).to_numpy(), aside=aside)
    if pa.types.is_nested(kind) or pa.types.is_duration(kind) or "binary" in str(kind):
        return Column(tidy(name), np.full(len(cells), np.nan), aside=f"of type {kind}")
    return Column(tidy(name), pc.cast(cells, pa.string()).fill_null(""), aside=aside)
