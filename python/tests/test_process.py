"""Sharing a process: settings, signals, forks, pickles and other libraries."""

import pickle

import numpy as np
import pytest

import tpal


@tpal.jit(max_strip=4)
def total(x):
    result = 0
    for i in tpal.prange(len(x)):
        result += x[i]
    return result


def test_settings_and_counters(beats):
    assert (tpal.get_num_threads(), tpal.get_heartbeat().source) == (3, "every:2")
    assert total(np.arange(1000)) == 499500
    counters = tpal.stats()
    assert {"workers", "beats", "promotions", "steals", "rollforwards"} <= set(counters)
    assert counters["workers"] == 3

    before = tpal.get_heartbeat()
    for bad in (0, -1, 2**70):
        with pytest.raises(ValueError, match=r"\d"):
            tpal.set_num_threads(bad)
    with pytest.raises(TypeError):
        tpal.set_num_threads(1.5)
    with pytest.raises(ValueError, match="demand"):
        tpal.set_heartbeat("sometimes", period_us=77)
    assert (tpal.get_num_threads(), tpal.get_heartbeat()) == (3, before)


@pytest.mark.parametrize("order", ["tpal, threadpoolctl", "threadpoolctl, tpal"])
def test_threadpoolctl(run_script, order):
    script = f"""
    import {order}
    with threadpoolctl.threadpool_limits(1):
        print(tpal.get_num_threads())
    info = threadpoolctl.threadpool_info()
    print([each["num_threads"] for each in info if each["user_api"] == "tpal"])
    """
    assert run_script(script, TPAL_NUM_THREADS="5") == "1\n[5]\n"


@pytest.mark.parametrize("order", ["tpal, numba", "numba, tpal"])
def test_it_loads_beside_numba(run_script, order):
    script = f"""
    import {order}
    def f(x):
        return x + 1
    jits = dict(tpal=tpal.jit(cache=False), numba=numba.njit)
    print([jits[name](f)(1) for name in "{order}".split(", ")])
    """
    assert run_script(script) == "[2, 2]\n"


INTERRUPTS = """
import os, signal, threading, time
import numpy as np, tpal

@tpal.jit
def spin(flags, n):
    for i in tpal.prange(n):
        tpal.atomic.add(flags, 0, 1)
        while tpal.atomic.add(flags, 1, 0) == 0:
            pass

def attempt(stop_by_hand=False):
    flags = np.zeros(2, np.int64)

    def press():
        while not flags[0]:
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.05)
        flags[1] = stop_by_hand

    threading.Thread(target=press).start()
    try:
        spin(flags, 4)
        print("finished", flags[0])
    except KeyboardInterrupt:
        print("interrupted")

signal.signal(signal.SIGINT, signal.default_int_handler)
attempt()
signal.signal(signal.SIGINT, lambda *_: print("handled"))
attempt(stop_by_hand=True)
signal.signal(signal.SIGINT, signal.SIG_IGN)
attempt(stop_by_hand=True)
signal.signal(signal.SIGINT, signal.default_int_handler)
attempt()
print(signal.getsignal(signal.SIGINT) is signal.default_int_handler)
"""


def test_ctrl_c_does_what_it_would_in_python(run_script):
    assert run_script(INTERRUPTS, TPAL_NUM_THREADS="2").splitlines() == [
        "interrupted",
        "handled",
        "finished 4",
        "finished 4",
        "interrupted",
        "True",
    ]


def test_a_kernel_in_a_timed_cell(run_script, tmp_path):
    script = r"""
    from IPython import InteractiveShell
    from IPython.utils.capture import capture_output
    shell = InteractiveShell.instance()
    cell = "%%time\n\nimport tpal\n@tpal.jit\ndef f(x):\n    return x + 1\n"
    with capture_output():
        shell.run_cell(cell, store_history=True).raise_error()
    print(shell.user_ns["f"](1))
    """
    assert run_script(script, IPYTHONDIR=str(tmp_path)) == "2\n"


def test_an_importable_kernel_pickles_by_reference():
    assert pickle.loads(pickle.dumps(total)) is total


@pytest.mark.parametrize("boundscheck", [False, True])
def test_a_pickle_of_version_1_opens_with_its_indices_checked(boundscheck):
    create, arguments, (functions, *_) = tpal.jit(lambda x: x[3]).__reduce__()
    options = tpal._program.Options(True, "poll", 0)
    kernel = create(*arguments)
    kernel.__setstate__((functions, boundscheck, True, options))
    assert kernel(np.arange(4)) == 3
    with pytest.raises(IndexError):
        kernel(np.arange(3))


def test_other_kernels_pickle_with_their_source(run_script, tmp_path):
    run_script("""
    import pickle, cloudpickle, numpy as np, tpal
    TABLE = np.arange(4.0)

    def root(x, power=0.5):
        return np.float64(x) ** power

    @tpal.jit
    def fib(n):
        return n if n < 2 else fib(n - 1) + fib(n - 2)

    def make(offset):
        @tpal.jit(boundscheck=True)
        def f(i):
            return fib(10) + root(16) + TABLE[i] + offset
        return f

    with open("kernels", "wb") as file:
        file.write(pickle.dumps(make(100)) + cloudpickle.dumps(make(200)))
    """)
    with (tmp_path / "kernels").open("rb") as file:
        (tmp_path / "script.py").write_text("Something else.")
        first, second = pickle.load(file), pickle.load(file)
    assert (first(1), second(2), first.py_func(1)) == (160, 261, 160)
    with pytest.raises(IndexError):
        first(4)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(run_script, method):
    script = f"""
    import multiprocessing, tpal

    @tpal.jit(max_strip=4)
    def total(n):
        result = 0
        for i in tpal.prange(n):
            result += i % 7
        return result

    def work(kernel, n):
        tpal.reset_stats()
        return kernel(n), tpal.stats()["promotions"] > 0

    if __name__ == "__main__":
        total(7000)
        with multiprocessing.get_context("{method}").Pool(2) as pool:
            print(pool.starmap(work, [(total, 7000), (total, 700)]))
    """
    output = run_script(script, TPAL_NUM_THREADS="2", TPAL_HEARTBEAT="every:2")
    assert output == "[(21000, True), (2100, True)]\n"


def test_exit_while_a_daemon_thread_calls(run_script):
    script = """
    import threading, numpy as np, tpal
    f = tpal.jit(lambda n: np.zeros(n))
    f(1)

    def work():
        while True:
            f(1000)

    threading.Thread(target=work, daemon=True).start()
    print("done")
    """
    assert run_script(script) == "done\n"
