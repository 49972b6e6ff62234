"""Traces and profiles name the lines of a Python kernel."""

import json
from collections import Counter

SCRIPT = """\
import gc
import numpy as np
import tpal

@tpal.jit(max_strip=4)
def total(x):
    result = 0
    for i in tpal.prange(len(x)):
        result += x[i]
    return result

assert total(np.arange(1000)) == 499500
print(tpal.stats()["promotions"])
del total
gc.collect()
"""


def test_a_trace_outlives_its_kernel(run_script, tmp_path):
    # The second run takes the kernel from the cache.
    for name in ("first.json", "second.json"):
        promotions = int(run_script(SCRIPT, TPAL_TRACE=name, TPAL_HEARTBEAT="every:5"))
        events = json.loads((tmp_path / name).read_text())["traceEvents"]
        located = [each for each in events if each["ph"] in "Xi"]
        counts = Counter(each["cat"] for each in located)
        assert counts["promotion"] == counts["task"] == promotions > 0
        assert counts["region"] == 1
        assert {
            (each["args"]["function"], each["args"]["location"]) for each in located
        } == {("total", f"{tmp_path}/script.py:8:5")}


def test_a_profile_has_forks_on_one_worker(run_script, tmp_path):
    promotions = int(run_script(SCRIPT, TPAL_PROFILE="graph", TPAL_NUM_THREADS="1"))
    lines = (tmp_path / "graph").read_text().splitlines()
    assert f'site ["total","{tmp_path}/script.py",8,5]' in lines
    assert lines.count("fork 0") == lines.count("join") == promotions > 0
