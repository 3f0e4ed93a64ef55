"""Training images in the GSLIB text format.

A file has a title line, the number of variables, one name for each, and then the values with
x running fastest. By SGeMS's convention, the title starts with the size: nx ny nz.
"""

import os
import re
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from earthbayes import checks

MAX_BYTES = 200_000_000
_HEADER = re.compile(
    r"\s{0,99}?(?P<title>.{0,999})\n\s{0,99}(?P<variables>\d{1,6})[ \t]{0,99}\n\s{0,99}\S.*\n"
)
_SIZE = re.compile(r"\s*(\d{1,12})\s+(\d{1,12})(?:\s+(\d{1,12}))?(?:\s|$)")


def read_training_image(
    path: str | os.PathLike[str], shape: tuple[int, int] | None = None
) -> np.ndarray:
    """Read a 2-D GSLIB file as an array of facies codes, indexed [y, x].

    `shape`, as (rows, columns), is needed only if the file's first line does not give its size.
    """
    file = Path(path)
    if file.stat().st_size > MAX_BYTES:
        raise ValueError(f"{file.name} is over the limit of {MAX_BYTES // 10**6} MB.")
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    header = _HEADER.match(text)
    if header is None:
        raise ValueError(
            f"{file.name} is not a GSLIB text file: it should have a title line, the number of "
            "variables, their names, and then the values."
        )
    if int(header["variables"]) != 1:
        raise ValueError(
            f"{file.name} holds {header['variables']} variables. Save the facies alone."
        )
    rows, columns = _size(file.name, header["title"], shape)
    values = checks.whole_numbers(f"The facies codes in {file.name}", text[header.end() :].split())
    if values.size != rows * columns:
        raise ValueError(
            f"{file.name} holds {values.size:,} values, but {rows} rows of {columns} need "
            f"{rows * columns:,}. The file is incomplete, or the size is wrong."
        )
    small = values.min() >= 0 and values.max() <= 255
    return values.reshape(rows, columns).astype(np.uint8 if small else np.int32)


def write_training_image(path: str | os.PathLike[str], image: ArrayLike) -> None:
    """Write a 2-D array of facies codes as a GSLIB file, with its size on the first line."""
    codes = checks.whole_numbers("The facies codes", image)
    rows, columns = checks.grid_shape(codes.shape)
    lines = [f"{columns} {rows} 1", "1", "facies", *map(str, codes.ravel().tolist()), ""]
    Path(path).write_text("\n".join(lines), newline="\n")


def _size(name: str, title: str, shape: tuple[int, int] | None) -> tuple[int, int]:
    stated = _SIZE.match(title)
    if stated is None:
        if shape is None:
            raise ValueError(f"{name} does not state its size. Pass shape=(rows, columns).")
        return checks.grid_shape(shape)
    columns, rows, layers = map(int, stated.groups("1"))
    if layers != 1:
        raise ValueError(f"{name} is 3-D, with {layers} layers. Save one layer as a 2-D image.")
    if shape is not None and checks.grid_shape(shape) != (rows, columns):
        raise ValueError(f"{name} says it has {rows} rows and {columns} columns, not {shape}.")
    return checks.grid_shape((rows, columns))
