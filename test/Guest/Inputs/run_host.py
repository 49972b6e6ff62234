"""Links a C host with kernels.mlir, and runs its cases under several sources."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

INPUTS = Path(__file__).parent
TIMEOUT_SECONDS = 120


def build(options, form):
    """Returns the host, with the kernels in that form."""
    kernels = f"{options.output}.{form}.o"
    host = f"{options.output}.{form}"
    compile_kernels = ["tpal-compile", INPUTS / "kernels.mlir", "--emit=object"]
    subprocess.run([*compile_kernels, f"--prppt={form}", "-o", kernels], check=True)
    subprocess.run(
        [
            *("clang", "-O1", "-g", "-D_GNU_SOURCE", "-fopenmp", "-Wl,--as-needed"),
            f"-I{INPUTS.parents[2]}/runtime/include",
            *(INPUTS / options.host, kernels, "-o", host),
            *(f"-L{options.libraries}", f"-Wl,-rpath,{options.libraries}"),
            *("-ltpal_runtime", "-lm"),
        ],
        check=True,
    )
    return host


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--libraries", required=True)
    parser.add_argument("--output", required=True)
    parser.add_argument("--available", required=True, help="the sources that work here")
    parser.add_argument("--forms", default="rollforward,poll")
    parser.add_argument("--sources", default="demand,ping,timer,papi")
    parser.add_argument("--workers", default="2")
    parser.add_argument("--status", type=int, default=0)
    parser.add_argument("host")
    parser.add_argument("cases", nargs="+")
    options = parser.parse_args()

    missing = {"papi"} - set(options.available.split(","))
    for form in options.forms.split(","):
        host = build(options, form)
        for source in options.sources.split(","):
            if source in missing:
                continue
            environment = {
                "TPAL_HEARTBEAT": source,
                "TPAL_NUM_THREADS": options.workers,
            }
            for case in options.cases:
                print(form, source, case, flush=True)
                status = subprocess.run(
                    [host, case],
                    env=os.environ | environment,
                    timeout=TIMEOUT_SECONDS,
                    check=False,
                ).returncode
                if status != options.status:
                    sys.exit(f"it exited with {status}")


if __name__ == "__main__":
    main()
