"""Tables from named arrays and from DataFrames."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from labreport.dataset import LeftOut
from labreport.ingest.cell import EMPTY, NUMBER
from labreport.ingest.cells.grid import make_grid, no_numbers
from labreport.ingest.formats.workbook import as_row
from labreport.ingest.headers import Header, parse_header
from labreport.ingest.layout.blocks import Block
from labreport.ingest.layout.labels import names_in
from labreport.ingest.layout.table import Column, Table, numbered
from labreport.ingest.layout.tables import find_tables, make_table
from labreport.ingest.lexicon import Lexicon
from labreport.ingest.refusal import NoData, Unreadable, check_series, check_size
from labreport.settings import ReadSettings
from labreport.units import TIME
from labreport.wording import listed, quoted

if TYPE_CHECKING:
    from pandas import DataFrame


def frame_tables(frame: "DataFrame", lexicon: Lexicon, settings: ReadSettings) -> list[Table]:
    """Rows are numbered as if the frame were saved with a header row."""
    check_size(len(frame) + 1, frame.shape[1])
    if any(name is not None for name in frame.index.names) or frame.index.dtype.kind in "fMm":
        frame = frame.reset_index(allow_duplicates=True)
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    unnamed = names == list(map(str, range(len(names))))
    if unnamed and not names_in(settings.x, settings.y, *settings.columns.values()):
        names = [""] * len(names)
    cells = np.empty((len(frame) + 1, len(names)), object)
    cells[0] = names = ["" if name.startswith("Unnamed: ") else name for name in names]
    for index, (_, column) in enumerate(frame.items()):
        numeric = column.dtype.kind in "fiu"
        cells[1:, index] = column.array.to_numpy(float, na_value=np.nan) if numeric else as_row(list(column))
        cells[1:, index][column.array.isna()] = ""
    grid = make_grid(cells, lexicon, settings.decimal)
    if not (grid.kinds[1:] >= NUMBER).any():
        raise no_numbers([grid])
    titled = "" in names[1:] and not unnamed  # pandas took a title for the header
    if (titled or settings.cells) and (tables := find_tables(grid, settings)):
        return tables
    rows = np.flatnonzero((grid.kinds[1:] != EMPTY).any(axis=1)) + 1
    block = Block(above=[0], rows=rows, columns=list(range(len(names))))
    return [make_table(grid, block, list(map(grid.header, names)), None if unnamed else 0, settings)]


def array_tables(
    loaded: dict[str, np.ndarray | None], lexicon: Lexicon, settings: ReadSettings
) -> list[Table]:
    """A table for each length of array. A 2-D array gives a column for each series."""
    arrays, left_out = _usable(loaded)
    told = names_in(settings.x, settings.y, *settings.columns.values())
    headers = {
        name: parse_header(name if name in told else re.sub("^arr_.*", "", name), lexicon) for name in arrays
    }
    axes = [
        name
        for name, header in headers.items()
        if name == settings.x or header.role == TIME or (header.symbol == "x" and header.measured)
    ]
    lists = sorted((name for name in arrays if arrays[name].ndim == 1), key=lambda name: name not in axes)
    lengths = [len(arrays[name]) for name in lists] + [len(settings.x_values or ())]
    conditions = _conditions({name: headers[name] for name in arrays if name not in (*lists, *axes)})
    by_length: dict[int, list[Column]] = defaultdict(list)
    for name, array in sorted(arrays.items(), key=lambda item: item[1].ndim):
        # A lone 2-D array whose name says nothing is a table of x and y.
        alone = len(arrays) == 1 and not (headers[name].role or settings.x_values)
        parts = _series(name, headers[name], array, lengths, conditions.get(name, ""), alone)
        for header, values, where in parts:
            by_length[len(values)].append(_column(header, values, where, lexicon, settings))
    tables = {length: columns for length, columns in by_length.items() if len(columns) > 1}
    if not tables and (len(by_length) != 1 or left_out):
        raise _no_pair(arrays, left_out)
    for length in sorted(by_length.keys() - tables.keys()) if tables else ():
        left_out.append(by_length[length][0].left_out(f"no other array has its length, {length}"))
    return [
        Table(
            columns=tuple(columns),
            lexicon=lexicon,
            where=f"The arrays of length {length}",
            left_out=tuple(left_out),
        )
        for length, columns in (tables or by_length).items()
    ]


def _series(
    name: str, header: Header, array: np.ndarray, lengths: list[int], condition: str, alone: bool
) -> Iterator[tuple[Header, np.ndarray, str]]:
    """A 2-D array is cut along the first of `lengths` that it has."""
    if array.ndim == 1:
        yield header, array, f"array {quoted(name)}"
        return
    length = next((n for n in lengths if n in array.shape), max(array.shape) if alone else len(array))
    check_series(array.size // length - 1)
    tags = header.tags | {"run", "condition"} if condition else header.tags | {"run"}
    for index, values in enumerate(array.T if len(array) == length else array, 1):
        run = f"{condition or (header.run if header.role else '')} {index}".strip()
        own = replace(header, text=name, name=header.name or "y", run=run, condition=condition, tags=tags)
        yield Header() if alone else own, values, f"series {index} of array {quoted(name)}"


def _usable(loaded: dict[str, np.ndarray | None]) -> tuple[dict[str, np.ndarray], list[LeftOut]]:
    """The lists and tables among the arrays. A single number is a parameter, and is passed over."""
    arrays, left_out = {}, []
    for name, whole in loaded.items():
        if whole is None:
            left_out.append(
                LeftOut(f"Array {quoted(name)}", "it holds Python objects, which are never loaded")
            )
            continue
        for field in whole.dtype.names or (name,):
            array = (whole[field] if whole.dtype.names else whole).squeeze()
            if array.ndim > 2 or array.dtype.kind in "cV":
                left_out.append(
                    LeftOut(f"Array {quoted(field)}", "it is not a list or a table of real numbers")
                )
            elif array.size > 1:
                arrays[field] = array
    return arrays, left_out


def _conditions(headers: dict[str, Header]) -> dict[str, str]:
    """Several 2-D arrays of measurements are conditions: y_ctrl and y_treat are "ctrl" and "treat"."""
    words = {
        name: re.split("[_ ]", name) for name, head in headers.items() if not head.tags & {"error", "spread"}
    }
    if len(words) < 2:
        return {}
    shared = set.intersection(*map(set, words.values()))
    return {name: " ".join(word for word in own if word not in shared) or name for name, own in words.items()}


def _column(
    header: Header, array: np.ndarray, where: str, lexicon: Lexicon, settings: ReadSettings
) -> Column:
    if array.dtype.kind == "m":
        header, array = replace(header, unit="s"), array / np.timedelta64(1, "s")
    if array.dtype.kind in "fiu":
        return numbered(header, array.astype(float), where)
    text = np.char.decode(array, "utf-8", "replace") if array.dtype.kind == "S" else array.astype(str)
    grid = make_grid(text.astype(object)[:, None], lexicon, settings.decimal)
    blank = numbered(header, grid.values[:, 0], where)
    return replace(blank, cells=grid.cells[:, 0], kinds=grid.kinds[:, 0], doubtful=grid.doubtful[:, 0])


def _no_pair(arrays: dict[str, np.ndarray], left_out: list[LeftOut]) -> Unreadable:
    found = [f"{quoted(name)} ({' × '.join(map(str, array.shape))} values)" for name, array in arrays.items()]
    skipped = "".join(f"{entry.where} was not read: {entry.reason}. " for entry in left_out[:3])
    message = (
        f"The file holds {listed(found, 8) or 'no array of numbers'}. {skipped}A fit needs two arrays of "
        "plain numbers with the same length, as numpy.savez(file, time=…, level=…) saves them."
    )
    return NoData("no-columns", "No two arrays match", message)
