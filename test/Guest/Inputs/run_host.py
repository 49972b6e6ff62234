"""Links a C host with kernels.mlir, and runs its cases under several sources."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

INPUTS = Path(__file__).parent
SANITIZER_FLAGS = {
    "thread": ["-fsanitize=thread", "-fsanitize-link-c++-runtime"],
    "address": [
        *("-fsanitize=address,undefined", "-fsanitize-link-c++-runtime"),
        "-fno-sanitize-recover=all",
    ],
}


def compile_kernels(options, form):
    """Returns a file for clang, which can instrument only polling code."""
    command = ["tpal-compile", options.kernels, f"--prppt={form}"]
    if not options.sanitize or form != "poll":
        kernels = f"{options.output}.{form}.o"
        subprocess.run([*command, "--emit=object", "-o", kernels], check=True)
        return kernels

    kernels = f"{options.output}.{form}.bc"
    module = subprocess.check_output([*command, "--emit=llvm", "-o", "-"], text=True)
    # A worker's flag and gate are read and written as volatile, which folds into
    # other instructions. On every target that is a relaxed atomic access.
    module = re.sub(
        r"(load|store) (volatile i(?:8|64)\b.*?), align",
        r"\1 atomic \2 monotonic, align",
        module,
    )
    attribute = f"-force-attribute=sanitize_{options.sanitize}"
    subprocess.run(
        ["opt", "-passes=forceattrs", attribute, "-o", kernels],
        input=module,
        text=True,
        check=True,
    )
    return kernels


def build(options, form):
    """Returns the host, with the kernels in that form."""
    host = f"{options.output}.{form}"
    runtime = ["-ltpal_runtime"]
    if options.sanitize:
        runtime = [
            *SANITIZER_FLAGS[options.sanitize],
            *(f"-ltpal_runtime_{options.sanitize}", "-lstdc++"),
        ]
    subprocess.run(
        [
            *("clang", "-O1", "-g", "-D_GNU_SOURCE", "-fopenmp", "-Wl,--as-needed"),
            f"-I{INPUTS.parents[2]}/runtime/include",
            *(INPUTS / options.host, compile_kernels(options, form), "-o", host),
            *(f"-L{options.libraries}", f"-Wl,-rpath,{options.libraries}"),
            *(*runtime, *options.link, "-lm"),
        ],
        check=True,
    )
    return host


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--libraries", required=True)
    parser.add_argument("--output", required=True)
    parser.add_argument("--available", required=True, help="the sources that work here")
    parser.add_argument("--kernels", default=INPUTS / "kernels.mlir")
    parser.add_argument("--link", action="append", default=[])
    parser.add_argument("--forms", default="rollforward,poll")
    parser.add_argument("--sources", default="demand,ping,timer,papi")
    parser.add_argument("--workers", default="2")
    parser.add_argument("--status", type=int, default=0)
    parser.add_argument("--sanitize", choices=SANITIZER_FLAGS)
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
                    check=False,
                ).returncode
                if status != options.status:
                    sys.exit(f"it exited with {status}")


if __name__ == "__main__":
    main()
