"""Checks the Heartbeat paper's Theorems 2 and 3 on the graphs of shapes.mlir."""

import json
import os
import subprocess
import sys
from fractions import Fraction
from functools import partial

SHAPES = ("flat", "triangle", "fib", "comb", "vine", "skewed")
# The N of `every:N`, and the number of workers.
SCHEDULES = ((2, 1), (3, 1), (10, 1), (10, 3), (64, 1))
TAUS = (1, 4, 50)
NEVER = 2**62


def record(program, graph, shape, period, workers=1):
    """Returns the totals of one run, for each tau."""
    settings = {
        "TPAL_PROFILE": graph,
        "TPAL_HEARTBEAT": f"every:{period}",
        "TPAL_NUM_THREADS": str(workers),
    }
    subprocess.run(
        program,
        input=str(SHAPES.index(shape)).encode(),
        env=os.environ | settings,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    report = ["tpal-profile", f"--graph={graph}", "--json", "--unit=points"]
    return {
        tau: json.loads(subprocess.check_output([*report, f"--tau={tau}"]))["total"]
        for tau in TAUS
    }


def check(shape, record):
    serial, parallel = record(NEVER), record(1)
    assert serial[1]["forks"] == 0 < parallel[1]["forks"]
    worst_work = worst_span = 0
    for period, workers in SCHEDULES:
        for tau, own in record(period, workers).items():
            assert own["forks"] > 0
            assert own["work"] - tau * own["forks"] == serial[tau]["work"]
            work = Fraction(own["work"]) / Fraction(serial[tau]["work"])
            span = Fraction(own["span"]) / Fraction(parallel[tau]["span"])
            assert work <= 1 + Fraction(tau, period), (shape, period, tau, work)
            assert span <= 1 + Fraction(period, tau), (shape, period, tau, span)
            worst_work = max(worst_work, work / (1 + Fraction(tau, period)))
            worst_span = max(worst_span, span / (1 + Fraction(period, tau)))
    print(f"{shape}: {float(worst_work):.3f} and {float(worst_span):.3f} of the bounds")


def main(program, graph):
    for shape in SHAPES:
        check(shape, partial(record, program, graph, shape))


if __name__ == "__main__":
    main(*sys.argv[1:])
