"""Columns of text, held as small codes into a dictionary of their distinct values."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.dictionary(pa.int32(), pa.string())


def encoded(column: pa.ChunkedArray) -> pa.DictionaryArray:
    chunks = pc.dictionary_encode(column).chunks or [pa.array([], TEXT)]
    dictionary = chunks[-1].dictionary  # the chunks share it
    codes = np.concatenate([chunk.indices for chunk in chunks], dtype=_code_type(dictionary), casting="unsafe")
    return pa.DictionaryArray.from_arrays(codes, dictionary, safe=False)


def concatenated(tables: Sequence[pa.Table]) -> pa.Table:
    """One chunk for each column. Where a table lacks a column, its text is empty and anything else null."""
    if len(tables) == 1 and all(column.num_chunks == 1 for column in tables[0].columns):
        return tables[0]
    types, columns = {field.name: field.type for table in tables for field in table.schema}, {}
    for name, type in types.items():
        is_text = pa.types.is_dictionary(type)
        chunks = []
        for table in tables:
            if name in table.schema.names:
                chunks += table[name].chunks
            else:
                chunks.append(repeated_text("", table.num_rows) if is_text else pa.nulls(table.num_rows, type))
        columns[name] = _with_one_dictionary(chunks) if is_text else pa.chunked_array(chunks, type).combine_chunks()
    return pa.table(columns)


def single_chunk(column: pa.ChunkedArray) -> pa.DictionaryArray:
    return column.chunk(0) if column.num_chunks == 1 else _with_one_dictionary(column.chunks)


def repeated_text(text: str, count: int) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int16), [text], safe=False)


def with_texts_changed(rows: pa.Table, name: str, change: Callable[[str], str]) -> pa.Table:
    column = single_chunk(rows[name])
    texts = pa.array(map(change, column.dictionary.to_pylist()), pa.string())
    changed = _with_one_dictionary([pa.DictionaryArray.from_arrays(column.indices, texts, safe=False)])
    return rows.set_column(rows.schema.get_field_index(name), name, changed)


def _with_one_dictionary(chunks: Iterable[pa.DictionaryArray]) -> pa.DictionaryArray:
    """Arrow can do this too, but it keeps the codes at their width, and fails if they then overflow."""
    codes_by_chunk, texts = [], [pa.array([], pa.string())]
    for chunk in chunks:
        has_nulls = bool(chunk.null_count)
        codes_by_chunk.append(
            np.asarray(chunk.indices.fill_null(len(chunk.dictionary)) if has_nulls else chunk.indices)
        )
        texts.append(pa.concat_arrays([chunk.dictionary, pa.array([""])]) if has_nulls else chunk.dictionary)
    merged = pa.concat_arrays(texts).dictionary_encode()
    new_codes = np.asarray(merged.indices).astype(_code_type(merged.dictionary))
    starts = np.cumsum([len(each) for each in texts])
    pieces = [new_codes[start:].take(codes) for start, codes in zip(starts, codes_by_chunk, strict=False)]
    return pa.DictionaryArray.from_arrays(np.concatenate([new_codes[:0], *pieces]), merged.dictionary, safe=False)


def _code_type(dictionary: pa.Array) -> type[np.signedinteger]:
    """Much of the time of reading goes to touching new memory, so narrow codes are quicker as well as smaller."""
    return np.int16 if len(dictionary) < np.iinfo(np.int16).max else np.int32
