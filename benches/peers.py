"""Writes the data benchmark's files, and times NumPy and Pillow on them.

peers.py make KIND SCALE FILE
peers.py time KIND FILE        prints the seconds, which leave out Python's start
"""

import sys
import time
from typing import Callable

import numpy as np
from PIL import Image

Image.MAX_IMAGE_PIXELS = None


def make(kind: str, scale: int, path: str) -> None:
    random = np.random.default_rng(1)
    if kind == "floats":
        np.save(path, random.random(25_000_000 * scale, dtype=np.float32))
    elif kind == "bytes":
        np.save(path, random.integers(0, 256, 600_000_000, dtype=np.uint8))
    elif kind == "table":
        np.savetxt(path, random.random((1_000_000 * scale, 4)), fmt="%.6f", delimiter=",")
    else:
        width, height = (round(side * scale**0.5) for side in (3840, 2160))
        rows, columns = np.ogrid[:height, :width]
        shades = ((rows + columns) // 32 % 240).astype(np.uint8)
        grain = random.integers(0, 16, (height, width, 3), dtype=np.uint8)
        Image.fromarray(shades[..., None] + grain).save(path, compress_level=3)


WORK: dict[str, Callable[[str], object]] = {
    "load": lambda path: np.load(path).copy(),
    "compare": lambda path: np.array_equal(np.load(path).copy(), np.load(path)),
    "loadtxt": lambda path: np.loadtxt(path, delimiter=","),
    "open": lambda path: np.asarray(Image.open(path)),
}

if sys.argv[1] == "make":
    make(sys.argv[2], int(sys.argv[3]), sys.argv[4])
else:
    started = time.perf_counter()
    result = WORK[sys.argv[2]](sys.argv[3])
    print(time.perf_counter() - started)
