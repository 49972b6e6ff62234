# ruff: noqa: F821
# lit provides `config` and `lit_config`.

import ctypes
import os
import shutil
import struct
import sys
from pathlib import Path

import lit.formats
from lit.TestingConfig import SubstituteCaptures

source = Path(config.tpal_source_dir)
build = Path(config.tpal_build_dir)
llvm_libs = Path(config.llvm_lib_dir)

config.name = "TPAL"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".test", ".tpal"]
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
    """Asks the kernel, so that a fault in the runtime or in PAPI skips no test."""
    perf_event_open = {"x86_64": 298}.get(config.host_arch, 241)
    # The software event of the task clock, stopped, and for user mode alone.
    task_clock = struct.pack("IIQ24xQ16x", 1, 64, 1, 0b1100001)
    event = ctypes.CDLL(None).syscall(perf_event_open, task_clock, 0, -1, -1, 0)
    if event < 0:
        lit_config.warning("perf_event_open is refused, so `papi` is not tested")
        return False
    os.close(event)
    return True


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
if {"avx2", "bmi2", "fma"} <= set(Path("/proc/cpuinfo").read_text().split()):
    config.available_features.add("x86-64-v3")
has_cross_libraries = Path("/usr/aarch64-linux-gnu/include/c++").is_dir()
if shutil.which("qemu-aarch64") and has_cross_libraries:
    config.available_features.add("qemu-aarch64")
if shutil.which("ld.gold"):
    config.available_features.add("gold")
if config.llvm_tools_dir == "/usr/lib/llvm-22/bin":
    config.available_features.add("debian-mlir")
