"""`tpal.simulate`, and the scheduler's bounds on virtual cores."""

import json
import os
import signal
import threading

import numpy as np
import pytest

import tpal

MICROSECOND = 1e-6


@tpal.jit
def fib(n):
    if n < 2:
        return n
    a, b = tpal.par(lambda: fib(n - 1), lambda: fib(n - 2))
    return a + b


@tpal.jit
def spin(seed, steps):
    for _ in range(steps):
        seed = (seed * 31 + 7) & 0xFFFFFF
    return seed


@tpal.jit
def comb(depth, spine, tooth):
    """A serial spine, with a serial tooth beside each step."""
    if depth == 0:
        return 0
    seed = spin(depth, spine)
    a, b = tpal.par(lambda: comb(depth - 1, spine, tooth), lambda: spin(seed, tooth))
    return a + b


@tpal.jit
def spin_all(count, steps):
    total = 0
    for i in tpal.prange(count):
        total += spin(i, steps)
    return total


@tpal.jit
def relax_rows(x, sweeps):
    for row in tpal.prange(x.shape[0]):
        for _ in range(sweeps):
            for i in tpal.prange(x.shape[1]):
                x[row, i] += 1.0


@tpal.jit
def running_sum(x):
    out = np.empty_like(x)
    total = 0
    for i in tpal.prange(len(x)):
        total += x[i]
        out[i] = total
    return out


@tpal.jit
def count_keys(keys, counts):
    for i in tpal.prange(len(keys)):
        counts[keys[i]] += 1


@pytest.fixture(autouse=True)
def on_demand():
    before = tpal.get_heartbeat()
    tpal.set_heartbeat("demand", 30)
    yield
    tpal.set_heartbeat(*before)


def run(cores, kernel, *args, repeats=1, **options):
    with tpal.simulate(cores, **options) as simulation:
        for _ in range(repeats):
            kernel(*args)
    return simulation


def count_promotions(cores, kernel, *args, path):
    simulation = run(cores, kernel, *args, trace=path)
    events = json.loads(path.read_text())["traceEvents"]
    return simulation, sum(each.get("cat") == "promotion" for each in events)


def test_reports_on_kernels_that_give_their_answers():
    tpal.reset_stats()
    with tpal.simulate(16) as simulation:
        assert fib(n=31) == 1346269
    assert 10 < simulation.speed_up <= 16
    [region] = simulation.regions
    assert region.source.startswith("fib ")
    assert region.work == pytest.approx(run(1, fib, 31).total.time, rel=0.02)
    assert sum(simulation.core_time.values()) == pytest.approx(1, abs=1e-3)
    assert "Simulated on 16 cores" in str(simulation)
    assert tpal.stats()["beats"] == 0
    assert fib(20) == 6765


def test_every_run_is_the_same():
    assert len({run(33, fib, 24, repeats=3).total for _ in range(3)}) == 1


def test_costs_can_change():
    usual = run(32, fib, 24, repeats=3)
    assert run(32, fib, 24, repeats=3, costs={"miss": 400}).speed_up < usual.speed_up
    slow = run(1, fib, 24, costs={"code": 2}).total.time
    assert slow == pytest.approx(2 * run(1, fib, 24).total.time, rel=0.01)


@pytest.mark.parametrize("is_scan", [True, False])
def test_views_and_first_passes_are_no_speed_up(is_scan):
    keys = np.arange(2_000_000) % 50_000
    call = (running_sum, keys) if is_scan else (count_keys, keys, np.zeros(50_000, int))
    many = run(32, *call, repeats=2)
    assert many.core_time["views and first passes"] > 0.01
    true = run(1, *call, repeats=2).total.time / many.total.time
    assert many.speed_up == pytest.approx(true, rel=0.05)
    assert true > 4


def test_returns_arrays_and_raises():
    keys = np.arange(500_000)
    with tpal.simulate(100) as simulation:
        for _ in range(3):
            np.testing.assert_array_equal(running_sum(keys), keys.cumsum())
            with pytest.raises(IndexError):
                count_keys(keys, np.zeros(len(keys) - 1, int))
        with pytest.raises(RecursionError):
            comb(10**9, 0, 0)
        assert fib(22) == 17711
    assert simulation.regions[0].runs > 0


def test_runs_modules_on_a_copy_of_their_globals():
    module = tpal.compile("""
        memref.global "private" @count : memref<i64> = dense<5>
        func.func @next() -> i64 {
          %one = arith.constant 1 : i64
          %count = memref.get_global @count : memref<i64>
          %old = memref.atomic_rmw addi %one, %count[] : (i64, memref<i64>) -> i64
          return %old : i64
        }""")
    assert module.next() == 5
    warns = pytest.warns(tpal.errors.CompileWarning, match="its own copy")
    with warns, tpal.simulate(2) as simulation:
        assert module.next() == 5
    assert simulation.total.time > 0
    assert module.next() == 6


def test_other_threads_run_for_real():
    answers = []
    with tpal.simulate(8) as simulation:
        other = threading.Thread(target=lambda: answers.append(fib(20)))
        other.start()
        other.join()
    assert answers == [6765]
    assert simulation.regions == []


def test_ctrl_c_ends_a_simulated_call(request):
    # A shell starts a job in the background with SIGINT ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    with tpal.simulate(4):
        fib(3)
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            fib(80)
        assert fib(20) == 6765


def test_refuses_bad_options(tmp_path):
    for cores in (0, -1, 257, 10**30):
        with pytest.raises(ValueError, match="from 1 to 256 cores"):
            run(cores, fib, 1)
    with pytest.raises(ValueError, match="'misses' is not a cost"):
        run(2, fib, 1, costs={"misses": 1})
    with pytest.raises(ValueError, match="cannot be written"):
        run(2, fib, 1, trace=tmp_path / "missing" / "trace.json")
    with tpal.simulate(2), pytest.raises(ValueError, match="already running"):
        run(2, fib, 1)


@pytest.mark.parametrize("cores", [2, 64])
@pytest.mark.parametrize(
    "call", [(fib, 25), (comb, 2000, 100, 3000), (spin_all, 10**4, 200)]
)
def test_the_work_bound(cores, call, tmp_path):
    simulation, promotions = count_promotions(cores, *call, path=tmp_path / "trace")
    [region] = simulation.regions
    shares = simulation.core_time
    running = cores * region.time * (shares["program"] + shares["scheduling"])
    rate = 1 / 0.25 + np.log2(cores) / 0.7
    assert 0 < promotions <= cores - 1 + running / MICROSECOND * rate


@pytest.mark.parametrize("cores", [2, 8, 64, 256])
@pytest.mark.parametrize(
    ("depth", "spine", "tooth"), [(300, 0, 20_000), (300, 2000, 50_000), (8, 0, 10**6)]
)
def test_the_span_bound(cores, depth, spine, tooth):
    def alone(steps):
        return run(1, spin, 1, steps).total.time

    work = run(1, comb, depth, spine, tooth).total.time
    span = depth * alone(spine) + alone(tooth)
    time = run(cores, comb, depth, spine, tooth).total.time
    start, delay = 25 * MICROSECOND, 5 * MICROSECOND
    assert time <= start + 1.1 * work / cores + span + depth * delay


@pytest.mark.parametrize("cores", [2, 64])
@pytest.mark.parametrize(
    "call",
    [(comb, 5000, 100, 1), (relax_rows, np.zeros((1, 9000)), 2000), (spin_all, 4, 500)],
)
def test_work_that_cannot_gain_loses_little(cores, call):
    repeats = round(0.02 / run(1, *call).total.time)
    alone = run(1, *call, repeats=repeats).total.time
    # A kernel's time depends on the host's vectors and costs. speed-ups.test fixes
    # the CPU, and holds its tiny programs to 0.95.
    assert alone / run(cores, *call, repeats=repeats).total.time >= 0.9


def test_tiny_regions_delay_a_long_one_by_a_few_periods():
    def run_after(count):
        with tpal.simulate(16) as simulation:
            fib(24)
            for _ in range(count):
                spin_all(4, 100)
            fib(24)
        [region] = [x for x in simulation.regions if x.source.startswith("fib")]
        return region.time

    assert run_after(1000) <= run_after(0) + 4 * 30 * MICROSECOND


def test_inner_loops_in_a_row_are_dealt_too():
    assert run(64, relax_rows, np.zeros((1, 1_000_000)), 50).speed_up > 12
