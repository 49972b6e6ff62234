"""A perceptron with two hidden layers."""

import numpy as np

from benchmarks.numba_peers import driver
from benchmarks.numba_peers.driver import Array, prange
from benchmarks.numba_peers.tensors import UNWRITTEN, add_product, random_floats


@driver.parallel
def apply_layer(x: Array, weights: Array, bias: Array, out: Array) -> Array:
    for i in prange(len(x)):
        out[i] = 0
        add_product(out[i], x[i], weights)
        for j in range(len(bias)):
            out[i, j] = max(out[i, j] + bias[j], np.float32(0))
    return out


def main() -> None:
    batch, inputs, hidden = driver.read_sizes()
    x = random_floats((batch, inputs), 0)
    shapes = (inputs, hidden), (hidden, hidden), (hidden, 10)
    layers = [
        (
            random_floats((rows, columns), (2 * number + 1) << 32),
            random_floats((columns,), (2 * number + 2) << 32),
            driver.empty((batch, columns), np.float32),
        )
        for number, (rows, columns) in enumerate(shapes)
    ]

    def run() -> Array:
        activations = x
        for layer in layers:
            activations = apply_layer(activations, *layer)
        return activations

    def reset() -> None:
        for _, _, out in layers:
            out.fill(UNWRITTEN)

    driver.serve(run, driver.checksum, reset)


if __name__ == "__main__":
    main()
