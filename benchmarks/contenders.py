"""The ways to compile and run one program."""

from dataclasses import dataclass, field
from pathlib import Path

from benchmarks import upstream
from benchmarks.toolchain import Toolchain

SERIAL = "serial"
ELISION = "tpal-elision"
FORMS = ("rollforward", "poll")


@dataclass(frozen=True)
class Contender:
    name: str
    lowering: upstream.Lowering | None = None
    """Upstream's recipe, or None for tpal-run."""
    flags: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)
    nested_only: bool = False
    command: tuple[str, ...] = ()
    """A finished executable and its arguments, to run in place of the MLIR."""
    once: bool = False
    """It is known to be very slow, so it gets one run and as long as that takes."""

    def prepare(self, toolchain: Toolchain, source: Path) -> list[str]:
        """Compiles beside `source` if need be, and returns the command to run."""
        if self.command:
            return list(self.command)
        if self.lowering is None:
            return [toolchain.tpal_tool("tpal-run"), str(source), *self.flags]
        executable = source.with_name(self.name)
        upstream.compile_executable(toolchain, self.lowering, source, executable)
        return [str(executable)]


def is_upstream(name: str) -> bool:
    """Whether it is serial code or a rival, rather than one of TPAL's."""
    return not name.startswith("tpal-")


def tpal_name(form: str, workers: int) -> str:
    return f"tpal-{form}-{workers}"


def contenders(workers: int) -> list[Contender]:
    """Every contender on loops, upstream's serial code first.

    The OpenMP lowering collapses a 2-D loop, which stops vectorisation, and opens
    a region for each inner loop. The "-outer" contenders share out only the
    outermost level.
    """
    threads = {"OMP_NUM_THREADS": str(workers)}
    return [
        Contender(SERIAL, upstream.serial()),
        Contender("openmp", upstream.openmp(outer_only=False), environment=threads),
        Contender(
            "openmp-outer",
            upstream.openmp(outer_only=True),
            environment=threads,
            nested_only=True,
        ),
        Contender("async", upstream.asynchronous(workers, outer_only=False)),
        Contender(
            "async-outer",
            upstream.asynchronous(workers, outer_only=True),
            nested_only=True,
        ),
        *tpal_contenders(workers),
    ]


def tpal_contenders(workers: int) -> list[Contender]:
    return [
        Contender(ELISION, flags=("--serial",)),
        *(
            Contender(
                tpal_name(form, count),
                flags=(f"--prppt={form}",),
                environment={"TPAL_NUM_THREADS": str(count)},
            )
            for count in sorted({1, workers})
            for form in FORMS
        ),
    ]
