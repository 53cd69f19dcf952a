"""The arrays in numpy's files. Nothing is ever unpickled."""

import math
import tokenize
import zipfile
from typing import IO

import numpy as np

from labreport.ingest.formats.workbook import damaged
from labreport.ingest.refusal import check_cells, check_series, check_size
from labreport.wording import quoted


def load_array(stream: IO[bytes], name: str) -> np.ndarray | None:
    """None for an array of Python objects. The size is checked before any memory is taken."""
    npy = np.lib.format
    try:
        old = npy.read_magic(stream) == (1, 0)
        shape, _, dtype = npy.read_array_header_1_0(stream) if old else npy.read_array_header_2_0(stream)
        if dtype.hasobject:
            return None
        check_size(max(shape, default=1))
        check_cells(math.prod(shape) * math.ceil(dtype.itemsize / 16 or 1))  # long texts count as several
        stream.seek(0)
        return npy.read_array(stream, allow_pickle=False)
    except (ValueError, TypeError, EOFError, SyntaxError, tokenize.TokenError):
        raise damaged(f"array {quoted(name)}") from None


def npz_arrays(archive: zipfile.ZipFile) -> dict[str, np.ndarray | None]:
    check_series(len(archive.namelist()) // 2)
    arrays: dict[str, np.ndarray | None] = {}
    cells = 0
    for entry in archive.namelist():
        name = entry.removesuffix(".npy")
        with archive.open(entry) as stream:
            arrays[name] = array = load_array(stream, name)
        check_cells(cells := cells + (0 if array is None else array.size))
    return arrays
