"""The programs in examples/ run, and their kernels are right on other inputs too."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import sparse

import tpal

ROOT = Path(__file__).parents[2]


def load(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


def run(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, cwd=ROOT, text=True)


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("spmv", "agrees with SciPy: True"),
        ("pagerank", "page 0: "),
        ("sort", "agrees with NumPy: True"),
        ("dask_primes", "78498 primes"),
    ],
)
def test_program(name, output):
    assert run(f"examples/{name}.py").startswith(output)


def test_picture(tmp_path):
    run("examples/mandelbrot.py", tmp_path / "out.png")
    lit = np.asarray(Image.open(tmp_path / "out.png")).any(axis=2)
    # The set's area is about 1.507.
    assert (~lit).sum() * (3.6 / 1200) ** 2 == pytest.approx(1.507, rel=0.02)


def test_spmv(beats):
    matrix = sparse.random_array((50, 70), density=0.05, format="csr", rng=0)
    x = np.arange(70.0)
    y = load("spmv")["spmv"](matrix.indptr, matrix.indices, matrix.data, x)
    assert np.allclose(y, matrix @ x)


def test_pagerank(beats):
    example, n = load("pagerank"), 300
    links = example["random_web"](n, 600)
    follows = (links.toarray() != 0).astype(float)
    follows[~follows.any(axis=1)] = 1
    follows /= follows.sum(axis=1, keepdims=True)
    exact = np.linalg.solve(np.eye(n) - 0.85 * follows.T, np.full(n, 0.15 / n))
    assert np.allclose(example["pagerank"](links), exact)


def test_sort(beats):
    sort, rng = load("sort")["sort"], np.random.default_rng(0)
    for n in (0, 1, 2, 3, 1000):
        items = rng.integers(-20, 20, n)
        assert np.array_equal(sort(items), np.sort(items))


def test_benchmarks_against_numba():
    report = run("-m", "benchmarks.python", "--quick", "--benchmarks", "spmv-arrowhead")
    assert "no result" not in report
    assert "geomean" in report


def test_benchmark_kernels(beats, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.python import kernels, problems

    for name, family in problems.FAMILIES.items():
        kernel, arguments, answer = family.make(23)
        out = np.full_like(answer, np.nan)
        tpal.jit(getattr(kernels, kernel))(out, *arguments)
        assert np.allclose(out, answer), name
