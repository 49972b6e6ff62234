"""Whole models and single ops, beside ONNX Runtime, IREE and OpenBLAS."""

from collections.abc import Callable
from functools import partial

from benchmarks.harness.benchmark import Benchmark, Column, Race, Server, Setup, Suite
from benchmarks.harness.programs import python_peer, python_program
from benchmarks.peers.models.case import Case
from benchmarks.peers.models.networks import NETWORKS, load_network
from benchmarks.peers.models.ops import OPS, perceptron
from benchmarks.peers.models.runners import prepare


def _race(make: Callable[[], Case], setup: Setup) -> Race:
    def peer(library: str, count: str, threads: int) -> Server:
        name, trial = f"{library}-{count}", partial(prepare, make, library, threads)
        if library == "openblas":
            return python_peer(setup, name, trial, threads=threads)
        return python_peer(setup, name, trial, threads=threads, venv="models")

    case = make()
    libraries = {"ort": case.onnx, "iree": case.iree, "openblas": case.is_blas}
    peers = [
        peer(library, count, threads)
        for library, can_run in libraries.items()
        for count, threads in (("1", 1), ("P", setup.tools.workers))
        if can_run
    ]
    return Race(python_program(setup, partial(prepare, make, "tpal")), peers)


def _race_network(name: str, setup: Setup) -> Race:
    return _race(partial(load_network, name, setup.fetched("models")), setup)


def _make_op(name: str) -> Case:
    return OPS[name]()


_COLUMNS = [
    column
    for library, title in {
        "ort": "ONNX Runtime",
        "iree": "IREE",
        "openblas": "OpenBLAS",
    }.items()
    for column in (
        Column(f"/ {title}", f"{library}-P"),
        Column(f"1 thread / {title}", f"{library}-1", "tpal-1"),
    )
]
_MODELS = [Benchmark(x, None, partial(_race_network, x)) for x in NETWORKS]
_OPS = [Benchmark(x, None, partial(_race, partial(_make_op, x))) for x in OPS]
_OPS.append(Benchmark("perceptron", None, partial(_race, perceptron), synthetic=True))

SUITES = [
    Suite("models", "Models", _COLUMNS, _MODELS, batches=1, rounds=6),
    Suite("ops", "Single ops", _COLUMNS, _OPS, batches=1, rounds=6, simulated=False),
]
