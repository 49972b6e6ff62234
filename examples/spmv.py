"""A sparse matrix times a vector, where one row holds a third of the entries.

Both loops are parallel, so that row is shared out too.

    .venv/bin/python examples/spmv.py
"""

import numpy as np
from scipy import sparse

import tpal


@tpal.jit
def spmv(starts, columns, values, x):
    y = np.empty(len(starts) - 1)
    for row in tpal.prange(len(y)):
        total = 0.0
        for k in tpal.prange(starts[row], starts[row + 1]):
            total += values[k] * x[columns[k]]
        y[row] = total
    return y


def arrowhead(n):
    """Ones on the diagonal, in the first row and in the first column."""
    edge = np.ones((1, n - 1))
    blocks = [[np.ones((1, 1)), edge], [edge.T, sparse.eye_array(n - 1)]]
    return sparse.block_array(blocks, format="csr")


if __name__ == "__main__":
    matrix = arrowhead(1_000_000)
    x = np.random.default_rng(0).random(matrix.shape[1])
    y = spmv(matrix.indptr, matrix.indices, matrix.data, x)
    print("agrees with SciPy:", np.allclose(y, matrix @ x))
    print(spmv.report())
