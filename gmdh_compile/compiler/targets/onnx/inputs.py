"""From the graph's inputs to one tensor [columns, N] of numbers and category codes."""

from collections.abc import Sequence

import numpy as np

from gmdh_compile.compiler.offsets import EXACT_INTEGERS
from gmdh_compile.compiler.rendering import describe_column
from gmdh_compile.compiler.targets.onnx.graph import Graph
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import PADDING, Column, NumberColumn, NumericCategories, TextCategories

MATRIX_NAME = "input"
BLANK = "[" + "".join(f"\\x{{{ord(char):x}}}" for char in PADDING) + "]*"


def input_per_column(graph: Graph, columns: Sequence[Column], offsets: Sequence[float], real: type) -> str:
    rows = []
    for column, offset in zip(columns, offsets, strict=True):
        if not column.name or "\0" in column.name:
            raise InputError(f"ONNX cannot have an input called {column.name!r}: rename the column")
        dtype = _input_type(column, offset, real)
        graph.add_input(column.name, dtype, [], describe_column(column))
        row = graph.op("Unsqueeze", column.name, graph.constant([0]))
        rows.append(_coded(graph, column, row, offset, dtype, real))
    return graph.op("Concat", *rows, axis=0)


def single_input(graph: Graph, columns: Sequence[Column], offsets: Sequence[float], real: type) -> str:
    if text := [column.name for column in columns if isinstance(column, TextCategories)]:
        raise InputError(f"a single ONNX input holds only numbers, but the column {text[0]!r} is text")
    narrow = all(_input_type(column, offset, real) is real for column, offset in zip(columns, offsets, strict=True))
    dtype = real if narrow else np.float64
    graph.add_input(MATRIX_NAME, dtype, [len(columns)], "\n".join(map(describe_column, columns)))
    matrix = graph.op("Transpose", MATRIX_NAME, perm=[1, 0])
    if narrow and all(isinstance(column, NumberColumn) for column in columns):
        return matrix
    rows = [
        _coded(graph, column, graph.op("Gather", matrix, graph.constant([k])), offset, dtype, real)
        for k, (column, offset) in enumerate(zip(columns, offsets, strict=True))
    ]
    return graph.op("Concat", *rows, axis=0)


def _input_type(column: Column, offset: float, real: type) -> type:
    """A column that float32 cannot resolve stays double."""
    if isinstance(column, TextCategories):
        return object
    if isinstance(column, NumericCategories):
        levels = np.array(column.levels)
        if (abs(levels) >= EXACT_INTEGERS).any() or not np.diff(levels.astype(np.float32)).all():
            return np.float64
    return np.float64 if offset else real


def _coded(graph: Graph, column: Column, values: str, offset: float, dtype: type, real: type) -> str:
    if isinstance(column, TextCategories):
        return graph.cast(_text_codes(graph, column, values), real)
    if isinstance(column, NumericCategories):
        return graph.cast(_number_codes(graph, column, values, dtype), real)
    if offset:
        values = graph.op("Sub", values, graph.constant(offset, dtype))
    return values if dtype is real else graph.cast(values, real)


def _text_codes(graph: Graph, column: TextCategories, words: str) -> str:
    codes = {"": column.missing_code} | column.codes
    known = graph.op(
        "LabelEncoder",
        words,
        domain="ai.onnx.ml",
        keys_strings=list(codes),
        values_int64s=list(codes.values()),
        default_int64=column.unseen_code,
    )
    blank = graph.op("RegexFullMatch", words, pattern=BLANK)
    return graph.op("Where", blank, graph.constant(column.missing_code), known)


def _number_codes(graph: Graph, column: NumericCategories, values: str, dtype: type) -> str:
    """A binary search, since LabelEncoder takes no doubles. NaN pads the levels because it is below no value."""
    rounds = (len(column.levels) - 1).bit_length()
    levels = graph.constant(column.levels + (np.nan,) * (2**rounds - len(column.levels)), dtype)
    code = graph.constant(0)
    for bit in reversed(range(rounds)):
        higher = graph.op("Add", code, graph.constant(2**bit))
        code = graph.op("Where", graph.op("LessOrEqual", graph.op("Gather", levels, higher), values), higher, code)
    missing, unseen = graph.constant(column.missing_code), graph.constant(column.unseen_code)
    other = graph.op("Where", graph.op("IsNaN", values), missing, unseen)
    return graph.op("Where", graph.op("Equal", graph.op("Gather", levels, code), values), code, other)
