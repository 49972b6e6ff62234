"""The programs in examples/ run, and their kernels are right on other inputs too."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import sparse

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


def test_model(tmp_path):
    """It stands in for MiniLM: a token's state is 1 at its number mod 384."""
    (source := tmp_path / "model.mlir").write_text("""
    !tokens = tensor<?x?xi64>
    func.func @torch_jit(%words: !tokens, %mask: !tokens, %kinds: !tokens)
        -> tensor<?x?x384xf32> attributes {llvm.emit_c_interface} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %width = arith.constant 384 : i64
      %sentences = tensor.dim %words, %c0 : !tokens
      %length = tensor.dim %words, %c1 : !tokens
      %states = tensor.generate %sentences, %length {
      ^bb0(%sentence: index, %token: index, %place: index):
        %word = tensor.extract %words[%sentence, %token] : !tokens
        %own = arith.remui %word, %width : i64
        %here = arith.index_cast %place : index to i64
        %is_own = arith.cmpi eq, %own, %here : i64
        %state = arith.uitofp %is_own : i1 to f32
        tensor.yield %state : f32
      } : tensor<?x?x384xf32>
      return %states : tensor<?x?x384xf32>
    }""")
    lines = run("examples/model/similarity.py", source).splitlines()
    shared = [float(line.split()[0]) for line in lines]
    assert shared == pytest.approx([1, 3 / 8, 4 / 8], abs=0.01)

    library, host = tmp_path / "libmodel.so", tmp_path / "embed"
    lib = ROOT / "build/lib"
    flags = ["-Iruntime/include", f"-L{lib}", "-ltpal_runtime", f"-Wl,-rpath,{lib}"]
    for command in (
        ["build/bin/tpal-compile", source, "--emit=shared", "-o", library],
        ["cc", "examples/model/embed.c", library, *flags, "-o", host],
    ):
        subprocess.run(command, cwd=ROOT, check=True)
    printed = subprocess.check_output(host, text=True)
    assert printed == "8 tokens of 384 numbers; the first is 0.0000\n"
