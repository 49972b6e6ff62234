"""Prints how the size of machine code grows with a program's length and depth.

A construct is an `scf.parallel` or a `tpal.par`, and all have like bodies. Bounds
are known only at run time, so that nothing folds.
"""

import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from itertools import cycle, islice

Construct = Callable[[str, str, str], str]
"""Takes a name, an index to use, and code that defines `%NAME.inner` from
`%NAME.index`. Returns code that defines `%NAME`."""


def _loop(name: str, outer: str, inner: str) -> str:
    return f"""
  %{name} = scf.parallel (%{name}.i) = (%c0) to (%n) step (%c1) init (%zero) -> f64 {{
    %{name}.index = arith.addi {outer}, %{name}.i : index
    {inner}
    scf.reduce(%{name}.inner : f64) {{
    ^bb0(%lhs: f64, %rhs: f64):
      %sum = arith.addf %lhs, %rhs : f64
      scf.reduce.return %sum : f64
    }}
  }}"""


def _par(name: str, outer: str, inner: str, nests_first: bool) -> str:
    nest = f"""{{
    %{name}.index = arith.addi {outer}, %c1 : index
    {inner}
    tpal.yield %{name}.inner : f64
  }}"""
    call = f"""{{
    %{name}.called = func.call @work({outer}) : (index) -> f64
    tpal.yield %{name}.called : f64
  }}"""
    first, second = (nest, call) if nests_first else (call, nest)
    return f"""
  %{name}.both:2 = tpal.par -> (f64, f64) {first}, {second}
  %{name} = arith.addf %{name}.both#0, %{name}.both#1 : f64"""


def _left_par(name: str, outer: str, inner: str) -> str:
    return _par(name, outer, inner, nests_first=True)


def _right_par(name: str, outer: str, inner: str) -> str:
    return _par(name, outer, inner, nests_first=False)


def _nest(constructs: Sequence[Construct], name: str, outer: str) -> str:
    if not constructs:
        return f"%{name} = memref.load %data[{outer}] : memref<?xf64>"
    inner = _nest(constructs[1:], f"{name}.inner", f"%{name}.index")
    return constructs[0](name, outer, inner)


def _function(name: str, nests: Sequence[Sequence[Construct]]) -> str:
    body = "".join(
        f"""
  %start{number} = arith.constant {number} : index
  {_nest(nest, f"nest{number}", f"%start{number}")}
  memref.store %nest{number}, %data[%start{number}] : memref<?xf64>"""
        for number, nest in enumerate(nests)
    )
    return f"""
func.func @{name}(%data: memref<?xf64>, %n: index) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %has_work = arith.cmpi sgt, %n, %c0 : index
  cf.assert %has_work, "n must be positive"
  {body}
  return
}}
"""


_WORK = "func.func private @work(index) -> f64\n"


def _functions(count: int) -> str:
    return "".join(_function(f"kernel{n}", [[_loop]]) for n in range(count))


def _in_a_row(construct: Construct) -> Callable[[int], str]:
    return lambda count: _WORK + _function("kernel", [[construct]] * count)


def _nested(*constructs: Construct) -> Callable[[int], str]:
    return lambda depth: (
        _WORK + _function("kernel", [list(islice(cycle(constructs), depth))])
    )


LONG: dict[str, Callable[[int], str]] = {
    "functions": _functions,
    "loops": _in_a_row(_loop),
    "pars": _in_a_row(_left_par),
}
DEEP: dict[str, Callable[[int], str]] = {
    "nested-loops": _nested(_loop),
    "nested-pars": _nested(_right_par),
    "nested-mixed": _nested(_loop, _left_par, _loop, _right_par),
}


def _text_bytes(source: str, output: str) -> int:
    command = ["tpal-compile", "--emit=object", "-o", output]
    subprocess.run(command, input=source, text=True, check=True)
    sections = subprocess.check_output(["llvm-size", "-A", output], text=True)
    return sum(map(int, re.findall(r"^\.text\S* +(\d+)", sections, re.M)))


if __name__ == "__main__":
    for name, make in (LONG | DEEP).items():
        counts = (3, 8, 12) if name in DEEP else (2, 20)
        first, *others = (_text_bytes(make(n), sys.argv[1]) / n for n in counts)
        for count, size in zip(counts[1:], others, strict=True):
            print(f"{name} of {count}: {size / first:.2f}")
