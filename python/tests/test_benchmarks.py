"""The benchmarks give their answers, and the harness works. No time is checked."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tpal

ROOT = Path(__file__).parents[2]
PATIENTLY = "--quick", "--timeout=3600"


def run(module, *arguments):
    command = [sys.executable, "-B", "-m", module, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def harness(*arguments):
    return run("benchmarks", *arguments)


def quickly(*arguments):
    """Returns the report of a run in which nobody failed."""
    process = harness(*PATIENTLY, "--workers=2", *arguments)
    assert process.returncode == 0, process.stdout + process.stderr
    assert "no result" not in process.stdout
    return process.stdout


@pytest.fixture(autouse=True)
def _importable(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)


@pytest.mark.parametrize("suite", ["loops", "recursion", "shared"])
def test_mlir_programs_give_their_answers_with_promotions(suite):
    from benchmarks import registry

    lines = quickly("--check", "--set", suite).splitlines()
    pattern = r"(\S+): the right answer, with [1-9]\d* promotions"
    names = [re.fullmatch(pattern, each)[1] for each in lines]
    assert names == registry.sets(registry.suites())[suite]


def test_python_loops_give_their_answers(beats):
    from benchmarks.peers import numba_loops

    for name, (make, *_) in numba_loops.PROBLEMS.items():
        kernel, arguments, answer = make(23)
        out = np.full_like(answer, np.nan)
        kernel(out, *arguments)
        assert np.allclose(out, answer), name


def test_ops_give_their_answers(beats):
    from benchmarks.peers.models.ops import OPS

    # One of each kind.
    kinds = {re.sub(r"-\d.*", "", name): OPS[name] for name in reversed(OPS)}
    for make in kinds.values():
        case = make()
        answer = case.answer()
        np.testing.assert_allclose(
            tpal.compile(case.mlir).f(*case.arguments),
            answer,
            atol=case.tolerance * abs(answer).max(),
        )


def test_a_loop_races_tuned_peers_and_upstream():
    contenders = "mlir-serial,mlir-async,*-tuned,tpal-*"
    report = quickly("--benchmarks=spmv-arrowhead", "--contenders", contenders)
    assert "| 1 worker / C++ | 1 worker / elision | / tuned | / upstream |" in report
    assert "| serial | openmp-tuned | tbb-tuned | mlir-serial | mlir-async |" in report
    tuned = report.partition("Tuned settings")[2]
    assert re.search(r"spmv-arrowhead \| (default|static|dynamic|guided|cutoff)", tuned)


def test_a_recursion_races_openmp_under_other_settings():
    contenders = "--contenders=openmp-*,tpal-P*"
    settings = "--vary=--prppt=rollforward", "--vary=TPAL_NUM_THREADS=8"
    report = quickly("--benchmarks=fib", contenders, *settings)
    assert re.search(r"\| fib \| cutoff \d+ \|", report)
    assert (
        "| `--prppt=rollforward` / tpal-P | `TPAL_NUM_THREADS=8` / tpal-P |" in report
    )
    assert "peak resident memory" in report


def test_a_kernel_races_numba():
    report = quickly("--benchmarks=py-spmv-arrowhead", "--contenders=numba-omp,tpal-P")
    assert "| / Numba |" in report


@pytest.mark.parametrize("name", ["fib", "py-mandelbrot"])
def test_simulation_follows_the_settings(name):
    options = "--scale=0.1", "--cores=3", "--vary=TPAL_HEARTBEAT=off"
    report = quickly("--benchmarks", name, *options)
    assert "| 3 cores | 3 cores TPAL_HEARTBEAT=off |" in report
    assert re.search(rf"\| {name} \| [\d.]+ \| (2\.\d\d|3\.00) \| 1\.00 \|", report)


def test_the_simulator_is_set_beside_real_cores():
    report = quickly("--benchmarks=loop-100us", "--measure")
    assert "| 2 cores | measured: 1 core, ms | measured: 2 cores |" in report
    assert re.search(r"\| loop-100us \| 0\.(1|09)", report)


def test_demo():
    process = run("benchmarks.demo", *PATIENTLY)
    assert process.returncode == 0, process.stderr
    assert re.search(r"serial C\+\+ +OpenMP +OpenMP, tuned +TPAL", process.stdout)
    assert re.search(r"NumPy +TPAL\nperceptron .* [\d.]+ +[\d.]+", process.stdout)
    assert re.search(r"64 cores +[\d.]+ #", process.stdout)


def test_what_is_not_fetched_is_skipped(tmp_path):
    process = harness("--benchmarks=np-gemm,resnet18", "--originals", tmp_path)
    assert process.returncode == 2
    assert "run benchmarks/fetch.sh npbench" in process.stderr
    assert "run benchmarks/fetch.sh models" in process.stderr


def test_what_is_not_built_is_skipped(tmp_path):
    for folder in "pbbsbench", "bots":
        (tmp_path / folder).mkdir()
    process = harness("--benchmarks=mst-grid,alignment", "--originals", tmp_path)
    assert process.returncode == 2
    assert "parallelFilterKruskal/MST is not built" in process.stderr
    assert "bots/bin/alignment.debug.single-omp-tasks is not built" in process.stderr


def test_wrong_answers_have_no_times(tmp_path):
    from benchmarks.harness.benchmark import Race, Server, Setup
    from benchmarks.harness.contest import Contest, Schedule
    from benchmarks.harness.tools import Toolchain

    def server(name, reply):
        script = (
            "import sys; input(); print('ready', flush=True)\n"
            "for line in sys.stdin:\n"
            f"    print(end='{reply}\\n' * line.count('r'), flush=True)"
        )
        return Server(name, lambda: [sys.executable, "-c", script])

    servers = [server("serial", "5 7"), server("same", "6 7"), server("other", "5 8")]
    setup = Setup(Toolchain(tmp_path, tmp_path, 1), tmp_path)
    records = Contest(Race(None), servers, setup, Schedule(2, 2, 3600)).run()
    assert records["same"].seconds == [6e-9] * 4
    assert records["other"].seconds == []
    assert "wrong answer" in records["other"].error


def test_a_program_that_repeats_by_itself_takes_turns(tmp_path):
    from benchmarks.harness.benchmark import Race, Server, Setup
    from benchmarks.harness.contest import Contest, Schedule
    from benchmarks.harness.tools import Toolchain

    script = "n = 0\nwhile n := n + 1: print(f'noise\\nrun {n}', flush=True)"
    command = [sys.executable, "-c", script]
    server = Server("other", lambda: command, time_pattern=r"run (\d+)")
    setup = Setup(Toolchain(tmp_path, tmp_path, 1), tmp_path)
    # It is not held to the checksum that the servers must give.
    race = Race(None, checksum=7)
    records = Contest(race, [server], setup, Schedule(1, 3, 3600)).run()
    first, second, third = records["other"].seconds
    assert 1 < first < second < third


def test_contenders_with_one_thread_share_a_core(tmp_path):
    from benchmarks.harness.benchmark import Race, Server, Setup
    from benchmarks.harness.contest import Contest, Schedule
    from benchmarks.harness.tools import Toolchain

    # Its "time" in seconds is the sum of 2 ** core over the cores that it may use.
    script = """import os
input(); print("ready", flush=True)
for _ in iter(input, None):
    print(10**9 * sum(2**core for core in os.sched_getaffinity(0)), 0, flush=True)"""
    command = [sys.executable, "-c", script]
    servers = [Server(str(n), lambda: command, threads=n) for n in (1, 2)]
    setup = Setup(Toolchain(tmp_path, tmp_path, 2), tmp_path)
    records = Contest(Race(None), servers, setup, Schedule(1, 2, 3600)).run()
    cores = os.sched_getaffinity(0)
    assert records["1"].seconds[-1] == pytest.approx(2 ** max(cores), rel=1e-3)
    assert records["2"].seconds[-1] == pytest.approx(sum(2**x for x in cores), rel=1e-3)


def write_results(file, times, workers=2):
    """`times` has the seconds of each round, by benchmark and contender."""
    timed = {
        name: {each: {"seconds": seconds} for each, seconds in rounds.items()}
        for name, rounds in times.items()
    }
    simulated = {"fib": {"1": [6, ""], "64": [0.125, "asleep, 9%"]}}
    machine = {"processor": "any", "workers": workers}
    whole = {"machine": machine, "timed": timed, "simulated": simulated}
    file.write_text(json.dumps(whole))
    return file


@pytest.fixture
def results(tmp_path):
    times = {
        # Each round's fastest peer would make this ratio 4.
        "array-sum": {
            "serial": [8, 8, 8],
            "openmp-default": [1, 2, 2],
            "tbb-tuned": [3, 1, 3],
            "tpal-P": [4, 4, 4],
        },
        # The ratio of the medians would be 1.
        "floyd-warshall": {"tbb-tuned": [2, 4, 8], "tpal-P": [1, 8, 4]},
        # It is synthetic.
        "regions-1us": {"tbb-tuned": [1], "tpal-P": [9]},
    }
    return write_results(tmp_path / "measured.json", times)


def test_means_are_of_paired_ratios_to_the_best_median(results):
    report = harness("--from", results).stdout
    assert "| **geomean** | - | 1.00 |" in report
    assert "| **worst** | - | 2.00 |" in report
    assert "| fib | 6000 | 48.0 | asleep, 9% |" in report


def test_later_results_replace_earlier_ones(results, tmp_path):
    later = write_results(tmp_path / "later.json", {"array-sum": {"tpal-P": [5]}})
    report = harness("--from", results, later).stdout
    assert "| array-sum | 5000 | - |" in report
    assert "| floyd-warshall | 4000 | 0.50 " in report


def test_results_for_different_workers_do_not_mix(results, tmp_path):
    other = write_results(tmp_path / "other.json", {}, workers=3)
    process = harness("--from", results, other)
    assert process.returncode == 2
    assert "differ in processor or workers" in process.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--from", __file__], "test_benchmarks.py holds no results"),
        (["--benchmarks=fib,fob"], "no benchmark matches 'fob'"),
        (["--set=some"], "'some' is none of the sets"),
        (["--vary=fast"], "'fast' is not --flags and NAME=values"),
        (["--benchmarks=fib-8", "--contenders=tbb"], "no contender matched 'tbb'"),
        (["--quick", "--store"], "--store takes only runs of the usual size"),
    ],
)
def test_bad_arguments(arguments, message):
    process = harness(*arguments)
    assert process.returncode == 2
    assert message in process.stderr


def test_plots_are_reproducible(results, tmp_path):
    def plots(directory):
        assert harness("--from", results, "--output", directory).returncode == 0
        return {file.name: file.read_text() for file in directory.glob("*.svg")}

    first = plots(tmp_path / "first")
    assert first.keys() == {"headline.svg", "scaling.svg"}
    assert "oneTBB, tuned" in first["headline.svg"]
    assert first == plots(tmp_path / "second")


def test_the_manual_shows_the_stored_results():
    from benchmarks import manual

    for page in manual.PAGES:
        assert "<!-- results:" in page.read_text()
        assert page.read_text() == manual.updated(page), "run `make docs`"
