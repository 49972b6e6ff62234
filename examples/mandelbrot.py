"""Draws the Mandelbrot set, whose pixels differ a hundredfold in cost.

.venv/bin/python examples/mandelbrot.py [mandelbrot.png]
"""

import math
import sys

import numpy as np
from PIL import Image

import tpal


@tpal.jit
def escape_time(c, limit):
    """A fractional count of steps, which has no bands; 0 if `c` never escapes."""
    z = 0j
    for step in range(1, limit):
        z = z * z + c
        square = z.real**2 + z.imag**2
        if square > 256:
            return step + 3 - math.log2(math.log(square))
    return 0.0


@tpal.jit
def draw(height, width, centre, span, limit):
    image = np.zeros((height, width, 3), np.uint8)
    for row in tpal.prange(height):
        for column in tpal.prange(width):
            offset = complex(column - width / 2, height / 2 - row) * (span / width)
            time = escape_time(centre + offset, limit)
            if time > 0:
                for channel in range(3):
                    wave = math.cos(2 * math.log(time) + 0.7 * channel + 1)
                    image[row, column, channel] = int(127.5 * (1 + wave))
    return image


if __name__ == "__main__":
    path = sys.argv[1] if len(sys.argv) > 1 else "mandelbrot.png"
    Image.fromarray(draw(800, 1200, -0.65 + 0j, 3.6, 500)).save(path)
    print("wrote", path)
