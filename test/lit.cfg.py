# ruff: noqa: F821
# lit provides `config` and `lit_config`.

import os
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats
from lit.TestingConfig import SubstituteCaptures

source = Path(config.tpal_source_dir)
build = Path(config.tpal_build_dir)
llvm_libs = Path(config.llvm_lib_dir)

config.name = "TPAL"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "fuzz", "unit"]
if "soak" not in lit_config.params:
    config.excludes.append("Soak")
# No test has a deadline of its own. This only names one that hangs.
if "soak" not in lit_config.params and lit_config.maxIndividualTestTimeIsSupported[0]:
    lit_config.maxIndividualTestTime = 3600
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)

runner_libs = ",".join(
    str(library)
    for library in (
        build / "lib/libtpal_runtime.so",
        llvm_libs / "libmlir_runner_utils.so",
        llvm_libs / "libmlir_c_runner_utils.so",
    )
)


def papi_can_count():
    """Asks PAPI's own tool, so that a fault in the runtime skips no test."""
    output = subprocess.getoutput("papi_command_line perf::TASK-CLOCK")
    return "Successfully added" in output


sources = "demand,ping,timer"
if papi_can_count():
    config.available_features.add("papi")
    sources += ",papi"

run_everywhere = f"{sys.executable} {source}/test/Inputs/run_everywhere.py {sources}"
run_host = (
    f"{sys.executable} {source}/test/Guest/Inputs/run_host.py"
    f" --available={sources} --libraries={build}/lib --output=%t"
)
config.substitutions += [
    # `%run_everywhere FILE` checks FILE's output against its own CHECK lines.
    (
        r"%run_everywhere (\S+)",
        SubstituteCaptures(rf"{run_everywhere} {runner_libs} \1 | FileCheck \1"),
    ),
    ("%run_host", run_host),
    # Lowers standard input with upstream's passes alone, and runs it.
    (
        "%run_stock",
        "mlir-opt --convert-linalg-to-loops --convert-vector-to-scf"
        " --expand-strided-metadata --lower-affine --convert-scf-to-cf"
        " --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts"
        f" | mlir-runner --entry-point-result=void --shared-libs={runner_libs}",
    ),
    # Options of %run_host, for a program in %t.mlir that prints.
    (
        "%whole_program",
        f"--kernels=%t.mlir --link={llvm_libs}/libmlir_c_runner_utils.so"
        f" --link=-Wl,-rpath,{llvm_libs}",
    ),
    ("%runner_libs", runner_libs),
    (
        "%runtime_flags",
        f"-I{source}/runtime/include -L{build}/lib -ltpal_runtime "
        f"-Wl,-rpath,{build}/lib",
    ),
    ("%cmake", config.cmake),
    ("%llvm_libs", str(llvm_libs)),
    ("%python", sys.executable),
    ("%sources", sources.replace(",", " ")),
    ("%source", str(source)),
    ("%build", str(build)),
]

if config.host_arch == "x86_64":
    config.available_features.add("rollforward")
if shutil.which("ld.gold"):
    config.available_features.add("gold")
if config.llvm_tools_dir == "/usr/lib/llvm-22/bin":
    config.available_features.add("debian-mlir")
