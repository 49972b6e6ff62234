"""A 3x3 convolution of one image."""

import numpy as np

from benchmarks.numba_peers import driver
from benchmarks.numba_peers.driver import Array, prange
from benchmarks.numba_peers.tensors import UNWRITTEN, add_product, random_floats


@driver.parallel
def kernel(image: Array, weights: Array, out: Array) -> Array:
    side = len(out)
    for y in prange(side):
        for x in range(side):
            out[y, x] = 0
            for row in range(3):
                for column in range(3):
                    pixel = image[y + row, x + column]
                    add_product(out[y, x], pixel, weights[row, column])
    return out


def main() -> None:
    side, channels = driver.read_sizes()
    image = random_floats((side + 2, side + 2, channels), 0)
    weights = random_floats((3, 3, channels, channels), image.size)
    out = driver.empty((side, side, channels), np.float32)
    driver.serve(
        lambda: kernel(image, weights, out),
        driver.checksum,
        lambda: out.fill(UNWRITTEN),
    )


if __name__ == "__main__":
    main()
