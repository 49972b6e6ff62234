"""NPBench at its size S, beside NumPy and each of its variants for Numba.

tpal-P runs a variant for Numba, with only `jit` and `prange` swapped. tpal-plain runs
the variant for NumPy, with its entry function under `tpal.jit`.
"""

import copy
import importlib.util
import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from benchmarks.harness.benchmark import Benchmark, Column, Race, Setup, Suite, matches
from benchmarks.harness.programs import Trial, python_peer, python_program

_NAMES = """
adi arc_distance atax azimint_hist azimint_naive bicg cavity_flow channel_flow cholesky
cholesky2 compute contour_integral conv2d_bias correlation covariance covariance2 crc16
deriche doitgen durbin fdtd_2d floyd_warshall gemm gemver gesummv go_fast gramschmidt
hdiff heat_3d jacobi_1d jacobi_2d k2mm k3mm lenet lu ludcmp mandelbrot1 mandelbrot2 mlp
mvt nbody nussinov resnet scattering_self_energies seidel_2d softmax spmv stockham_fft
symm syr2k syrk trisolv trmm vadv
"""
#: With `prange`, in plain nopython mode, and with parallel=True alone.
_VARIANTS = "_numba_npr", "_numba_n", "_numba_np"
#: Its variants for Numba give NaN, under Numba too.
_ONLY_PLAIN = "mlp"
_NOT_FOR_NUMBA = ",".join(
    [
        "covariance_numba_np*,correlation_numba_np*",  # Numba 0.68 refuses them.
        "cavity_flow_numba_np",  # It lacks its entry function.
        # They give no answer in 100 times NumPy's time.
        "channel_flow_numba_np,stockham_fft_numba_np",
    ]
)

Outputs = tuple[list[Any], list[Any]]
"""A call's results, and its array arguments afterwards."""


def _describe(root: Path, name: str) -> tuple[dict[str, Any], str]:
    """Returns its description, and the start of its files' names."""
    info = json.loads((root / f"bench_info/{name}.json").read_text())["benchmark"]
    folder = root / "npbench/benchmarks" / info["relative_path"]
    return info, str(folder / info["module_name"])


def _load(stem: str, function: str, compiler: str = "numpy") -> Any:
    name = f"npb_{compiler}_{Path(stem).name}"
    spec = importlib.util.spec_from_file_location(name, f"{stem}.py")
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return getattr(module, function)


def _compile(stem: str, function: str, compiler: str) -> Any:
    if compiler == "numpy":
        return _load(stem, function)
    real = importlib.import_module(compiler)
    if stem.endswith("_numpy"):
        return real.jit(_load(stem, function))

    def jit(function: Any = None, **options: Any) -> Any:
        decorate = real.jit if compiler == "tpal" else real.jit(cache=True, **options)
        return decorate(function) if callable(function) else decorate

    stand_in = sys.modules["numba"] = ModuleType("numba")
    vars(stand_in).update(jit=jit, njit=jit, prange=real.prange)
    loaded = _load(stem, function, compiler)
    sys.modules["numba"] = real
    return loaded


def _call(function: Callable[..., Any], *arguments: Any) -> Outputs:
    result = function(*arguments)
    results = (
        result if isinstance(result, tuple | list) else [result] * (result is not None)
    )
    return list(results), [x for x in arguments if isinstance(x, np.ndarray)]


def _agree(info: dict[str, Any], expected: Outputs, outputs: Outputs) -> bool:
    """By NPBench's own tolerances, and in shape too."""

    def is_close(want: Any, have: Any) -> bool:
        if np.shape(want) != np.shape(have):
            return False
        tolerances = info.get("rtol", 1e-5), info.get("atol", 1e-8)
        if np.array_equal(want, have) or np.allclose(want, have, *tolerances, True):
            return True
        error = np.linalg.norm(np.subtract(want, have, dtype=complex))
        return bool(error < info.get("norm_error", 1e-5) * np.linalg.norm(want))

    results, arrays = expected
    # A variant need not return an argument that it has updated.
    if not outputs[0] and all(any(x is y for y in arrays) for x in results):
        results = []
    pairs = results + arrays, outputs[0] + outputs[1]
    return len(results) == len(outputs[0]) and all(map(is_close, *pairs))


def _prepare(root: Path, name: str, variant: str, compiler: str) -> Trial:
    info, stem = _describe(root, name)
    data = dict(info["parameters"]["S"])
    if init := info.get("init"):
        made = _load(stem, init["func_name"])(*(data[x] for x in init["input_args"]))
        names = init["output_args"]
        data.update(zip(names, made if len(names) > 1 else [made], strict=False))

    def arguments() -> list[Any]:
        return [copy.copy(data[each]) for each in info["input_args"]]

    expected = _call(_load(f"{stem}_numpy", info["func_name"]), *arguments())
    function = _compile(stem + variant, info["func_name"], compiler)
    return Trial(partial(_call, function), partial(_agree, info, expected), arguments)


def _race(name: str, setup: Setup) -> Race:
    root = setup.fetched("npbench")
    prepare, stem = partial(_prepare, root, name), _describe(root, name)[1]
    variants = [x for x in _VARIANTS if Path(f"{stem}{x}.py").exists()]
    peers = [
        python_peer(setup, "numpy", partial(prepare, "_numpy", "numpy")),
        python_peer(setup, "tpal-plain", partial(prepare, "_numpy", "tpal")),
    ]
    if name == _ONLY_PLAIN:
        return Race(None, peers)
    for each in variants:
        if not matches(name + each, _NOT_FOR_NUMBA):
            title = each[1:].replace("_", "-")
            peers.append(python_peer(setup, title, partial(prepare, each, "numba")))
    return Race(python_program(setup, partial(prepare, variants[0], "tpal")), peers)


SUITES = [
    Suite(
        "npbench",
        "NPBench",
        [
            Column("Numba's variant / best", "numpy,numba-*"),
            Column("NumPy's variant / best", "numpy,numba-*", "tpal-plain"),
        ],
        [Benchmark(f"np-{x}", None, partial(_race, x)) for x in _NAMES.split()],
        batches=1,
        simulated=False,
    )
]
