"""Speckle-reducing anisotropic diffusion."""

import numpy as np

from benchmarks.numba_peers import driver
from benchmarks.numba_peers.driver import Array, prange, random_below

# A plain Python constant would make the arithmetic 64 bits wide.
_ZERO, _SIXTEENTH, _EIGHTH, _QUARTER, _HALF, _ONE = np.array(
    [0, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1], np.float32
)


@driver.serial
def extend(image: Array) -> None:
    side = len(image) - 2
    for k in range(1, side + 1):
        image[0, k], image[side + 1, k] = image[1, k], image[side, k]
        image[k, 0], image[k, side + 1] = image[k, 1], image[k, side]


@driver.serial
def measure_speckle(image: Array) -> np.float32:
    corner = min(len(image) - 2, 128)
    total = squares = 0.0
    for i in range(corner):
        for j in range(corner):
            pixel = image[i + 1, j + 1]
            total += pixel
            squares += pixel * pixel
    mean = total / corner**2
    return np.float32((squares / corner**2 - mean * mean) / (mean * mean))


@driver.serial
def conductance(
    pixel: float, n: float, s: float, w: float, e: float, speckle: np.float32
) -> float:
    gradient = (n * n + s * s + w * w + e * e) / (pixel * pixel)
    laplacian = (n + s + w + e) / pixel
    spread = _HALF * gradient - _SIXTEENTH * (laplacian * laplacian)
    level = _ONE + _QUARTER * laplacian
    variation = spread / (level * level)
    edginess = (variation - speckle) / (speckle * (_ONE + speckle))
    unclamped: float = _ONE / (_ONE + edginess)
    positive = unclamped if unclamped > _ZERO else _ZERO
    return positive if positive < _ONE else _ONE


# Counting from 0 spares Numba a test for a negative index.
@driver.parallel
def kernel(
    image: Array,
    north: Array,
    south: Array,
    west: Array,
    east: Array,
    conductances: Array,
    steps: int,
) -> Array:
    side = len(image) - 2
    for _ in range(steps):
        extend(image)
        speckle = measure_speckle(image)
        for i in prange(side):
            for j in range(side):
                pixel = image[i + 1, j + 1]
                n, s = image[i, j + 1] - pixel, image[i + 2, j + 1] - pixel
                w, e = image[i + 1, j] - pixel, image[i + 1, j + 2] - pixel
                north[i + 1, j + 1], south[i + 1, j + 1] = n, s
                west[i + 1, j + 1], east[i + 1, j + 1] = w, e
                conductances[i + 1, j + 1] = conductance(pixel, n, s, w, e, speckle)
        for i in prange(side):
            for j in range(side):
                own = conductances[i + 1, j + 1]
                image[i + 1, j + 1] += _EIGHTH * (
                    own * north[i + 1, j + 1]
                    + conductances[i + 2, j + 1] * south[i + 1, j + 1]
                    + own * west[i + 1, j + 1]
                    + conductances[i + 1, j + 2] * east[i + 1, j + 1]
                )
    return image


@driver.serial
def draw_noise(grid: Array) -> None:
    cells = grid.reshape(-1)
    for i in range(cells.size):
        cells[i] = 1 + random_below(i, 256) / 128


def main() -> None:
    side, steps = driver.read_sizes()
    grids = [driver.empty((side + 2, side + 2), np.float32) for _ in range(6)]
    image, north, south, west, east, conductances = grids

    def reset() -> None:
        draw_noise(image)
        draw_noise(conductances)

    driver.serve(
        lambda: kernel(image, north, south, west, east, conductances, steps),
        lambda result: driver.checksum(result[1:-1, 1:-1].copy().view(np.int32)),
        reset,
    )


if __name__ == "__main__":
    main()
