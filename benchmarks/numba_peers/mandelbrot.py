"""Escape times over the upper half of the Mandelbrot set."""

import numpy as np

from benchmarks.numba_peers import driver
from benchmarks.numba_peers.driver import Array, prange


@driver.parallel
def kernel(image: Array, limit: int, width: float, height: float) -> Array:
    for i in prange(image.shape[0]):
        for j in range(image.shape[1]):
            c_re, c_im = -2.0 + j * width, i * height
            steps, re, im = 0, 0.0, 0.0
            while re * re + im * im <= 4.0 and steps < limit:
                re, im = re * re - im * im + c_re, (re + re) * im + c_im
                steps += 1
            image[i, j] = steps
    return image


def main() -> None:
    side, limit = driver.read_sizes()
    image = driver.empty((side, side), np.int32)
    driver.serve(
        lambda: kernel(image, limit, 2.5 / side, 1.25 / side),
        driver.checksum,
        lambda: image.fill(-1),
    )


if __name__ == "__main__":
    main()
