"""Numbers, and the machine's arithmetic on them.

The operands of everything here have one dtype, or are Python literals that take
the other's. Integers wrap. Promotion and Python's rules are in operators.py.

An integer carries bounds, which is how most indices are known not to be negative.
Those of a Python int are the bounds of its true, unwrapped value.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache, reduce
from math import inf
from typing import Any, NoReturn, TypeAlias

import numpy as np

from tpal import ir
from tpal._frontend import emit
from tpal._frontend.emit import Ssa
from tpal._lowered import Failure
from tpal._types import PYTHON_DTYPES, DType, Scalar
from tpal.errors import TypingError

BOOL = np.dtype(np.bool)
INT8 = np.dtype(np.int8)
INT32 = np.dtype(np.int32)
INT64 = np.dtype(np.int64)
UINT64 = np.dtype(np.uint64)
FLOAT32 = np.dtype(np.float32)
FLOAT64 = np.dtype(np.float64)
COMPLEX128 = np.dtype(np.complex128)

Bounds: TypeAlias = tuple[float, float]
Operand: TypeAlias = "Number | complex"


@cache
def mlir_type(dtype: DType) -> ir.Type:
    bits = 8 * dtype.itemsize
    spellings = {"b": "i1", "f": f"f{bits}", "c": f"complex<f{bits // 2}>"}
    return ir.Type(spellings.get(dtype.kind, f"i{bits}"))


@cache
def limits(dtype: DType, weak: bool = False) -> Bounds:
    """The bounds of a number of which only the type is known."""
    if dtype.kind == "b":
        return 0, 1
    if dtype.kind in "fc" or (weak and dtype == INT64):
        return -inf, inf
    return np.iinfo(dtype).min, np.iinfo(dtype).max


def is_within(inner: Bounds, outer: Bounds) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


class Number:
    """A scalar: either the result of an op, or a `constant`."""

    __slots__ = ("_ssa", "constant", "dtype", "high", "low", "weak")

    def __init__(
        self,
        ssa: Ssa | None,
        dtype: DType,
        weak: bool = False,
        bounds: Bounds | None = None,
        constant: Any = None,
    ) -> None:
        self._ssa = ssa
        self.dtype = dtype
        self.weak = weak
        self.constant = constant
        widest = limits(dtype, weak)
        if bounds is None or not (weak or is_within(bounds, widest)):
            bounds = widest
        self.low, self.high = bounds

    @property
    def bounds(self) -> Bounds:
        return self.low, self.high

    @property
    def type(self) -> Scalar:
        return Scalar(self.dtype, self.weak)

    @property
    def is_integer(self) -> bool:
        return self.dtype.kind in "biu"

    @property
    def varies(self) -> int:
        return self._ssa.varies if self._ssa else 0

    @property
    def depth(self) -> int:
        return self._ssa.depth if self._ssa else emit.EVERYWHERE

    @property
    def ssa(self) -> Ssa:
        return self._ssa or _materialize(self.constant, self.dtype)

    @property
    def index(self) -> Ssa:
        """This int64, as the `index` that memref ops take."""
        if self._ssa is None:
            return emit.constant(_signed(self.constant, 64), ir.index)
        return emit.op("arith.index_cast", [self._ssa], ir.index)

    def __eq__(self, other: object) -> bool:
        """Whether the two are known to be one value. See `eq` for the op."""
        return (
            isinstance(other, Number)
            and self._ssa is other._ssa
            and (self.type, self.bounds) == (other.type, other.bounds)
            and repr(self.constant) == repr(other.constant)
        )

    def __hash__(self) -> int:
        return hash((id(self._ssa), self.dtype))

    def within(self, low: float = -inf, high: float = inf) -> Number:
        """Returns this integer, with bounds that the caller vouches for."""
        bounds = max(low, self.low), min(high, self.high)
        if self._ssa is None or bounds[0] > bounds[1]:
            return self
        return Number(self._ssa, self.dtype, self.weak, bounds)

    def as_weak(self, weak: bool = True) -> Number:
        return Number(self._ssa, self.dtype, weak, self.bounds, self.constant)

    def like(self, value: Operand) -> Number:
        """Returns a literal as a number of this type."""
        if isinstance(value, Number):
            return value
        return typed_literal(value, self.dtype, self.weak)

    def apply(
        self, name: str, *others: Operand, bounds: Bounds | None = None
    ) -> Number:
        """Emits an op whose result has the type of its operands."""
        operands = [self, *map(self.like, others)]
        ssa = emit.op(name, [each.ssa for each in operands], mlir_type(self.dtype))
        return Number(ssa, self.dtype, all(each.weak for each in operands), bounds)

    def __add__(self, other: Operand) -> Number:
        other = self.like(other)
        bounds = self.low + other.low, self.high + other.high
        return _arithmetic("add", self, other, bounds, 0)

    def __sub__(self, other: Operand) -> Number:
        other = self.like(other)
        bounds = self.low - other.high, self.high - other.low
        return _arithmetic("sub", self, other, bounds, 0)

    def __mul__(self, other: Operand) -> Number:
        other = self.like(other)
        corners = [a and b and a * b for a in self.bounds for b in other.bounds]
        return _arithmetic("mul", self, other, (min(corners), max(corners)), 1)

    def __truediv__(self, other: Operand) -> Number:
        return self.apply("arith.divf", other)

    def __neg__(self) -> Number:
        if self.is_integer:
            return self.like(0) - self
        return self.apply("arith.negf" if self.dtype.kind == "f" else "complex.neg")

    def __and__(self, other: Operand) -> Number:
        other = self.like(other)
        highs = [each.high for each in (self, other) if each.low >= 0]
        return _bitwise("and", self, other, (0, min(highs)) if highs else None)

    def __or__(self, other: Operand) -> Number:
        return _bitwise("or", self, self.like(other), None)

    def __xor__(self, other: Operand) -> Number:
        return _bitwise("xor", self, self.like(other), None)

    def __invert__(self) -> Number:
        return self ^ self.like(-1)

    def __lt__(self, other: Operand) -> Number:
        return compare("lt", self, self.like(other))

    def __le__(self, other: Operand) -> Number:
        return compare("le", self, self.like(other))

    def __gt__(self, other: Operand) -> Number:
        return compare("gt", self, self.like(other))

    def __ge__(self, other: Operand) -> Number:
        return compare("ge", self, self.like(other))

    def eq(self, other: Operand) -> Number:
        return compare("eq", self, self.like(other))

    def ne(self, other: Operand) -> Number:
        return compare("ne", self, self.like(other))


def literal(value: complex) -> Number:
    """Returns one of Python's numbers as a constant. An int may be of any size."""
    python = next(each for each in PYTHON_DTYPES if isinstance(value, each))
    plain = python(value)
    if python in (float, complex):
        return Number(None, PYTHON_DTYPES[python], True, None, plain)
    dtype = UINT64 if plain >= 2**63 else PYTHON_DTYPES[python]
    return Number(None, dtype, True, (plain, plain), plain)


def typed_literal(value: Any, dtype: DType, weak: bool = False) -> Number:
    """Returns a constant, wrapped or rounded to `dtype`."""
    if dtype.kind in "fc":
        with np.errstate(over="ignore"):
            return Number(None, dtype, weak, None, dtype.type(value).item())
    if dtype.kind == "b":
        value = bool(value)
    elif dtype.kind == "u":
        value = int(value) % 2 ** (8 * dtype.itemsize)
    else:
        value = _signed(int(value), 8 * dtype.itemsize)
    return Number(None, dtype, weak, (value, value), value)


TRUE, FALSE, ZERO, ONE = literal(True), literal(False), literal(0), literal(1)


def from_index(ssa: Ssa, bounds: Bounds | None = None) -> Number:
    return Number(emit.op("arith.index_cast", [ssa], ir.i64), INT64, True, bounds)


def poison(dtype: DType) -> Ssa:
    return emit.op("ub.poison", [], mlir_type(dtype))


def _signed(value: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def require_64_bits(value: int) -> None:
    if not -(2**63) <= value < 2**64:
        raise TypingError(
            "an integer here does not fit in 64 bits",
            "use a float such as `math.inf`, or reduce it with `%` or `&` first",
        )


def _materialize(value: Any, dtype: DType) -> Ssa:
    if dtype.kind == "c":
        part = mlir_type(part_dtype(dtype))
        parts = [emit.constant(each, part) for each in (value.real, value.imag)]
        return emit.op("complex.create", parts, mlir_type(dtype))
    if dtype.kind in "iu":
        require_64_bits(value)
        value = _signed(value, 8 * dtype.itemsize)
    return emit.constant(value, mlir_type(dtype))


def _fold(name: str, a: Number, b: Number) -> Number | None:
    if a.constant is None or b.constant is None:
        return None
    function = getattr(operator, f"__{name}__")
    return typed_literal(function(a.constant, b.constant), a.dtype, a.weak and b.weak)


def _arithmetic(name: str, a: Number, b: Number, bounds: Bounds, unit: int) -> Number:
    if a.dtype.kind == "c":
        return a.apply(f"complex.{name}", b)
    if a.dtype.kind == "f":
        return a.apply(f"arith.{name}f", b)
    if b.constant == unit:
        return a.as_weak(a.weak and b.weak)
    if a.constant == unit and name != "sub":
        return b.as_weak(a.weak and b.weak)
    # Repeated squaring would otherwise make bounds of any length.
    low = -inf if bounds[0] < -(2**64) else min(bounds[0], 2**64)
    high = inf if bounds[1] > 2**64 else max(bounds[1], -(2**64))
    return _fold(name, a, b) or a.apply(f"arith.{name}i", b, bounds=(low, high))


def _bitwise(name: str, a: Number, b: Number, bounds: Bounds | None) -> Number:
    if a.dtype == BOOL and name != "xor":
        for known, other in (a, b), (b, a):
            if known.constant is not None:
                decides = known.constant == (name == "or")
                return (known if decides else other).as_weak(a.weak and b.weak)
    if bounds is None and a.low >= 0 and b.low >= 0:
        high = max(a.high, b.high)
        bounds = 0, inf if high == inf else 2 ** int(high).bit_length() - 1
    return _fold(name, a, b) or a.apply(f"arith.{name}i", b, bounds=bounds)


_INTEGER_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge"
_FLOAT_PREDICATES = {"eq": 1, "gt": 2, "ge": 3, "lt": 4, "le": 5, "ne": 13}


def decide(name: str, a: Bounds, b: Bounds) -> bool | None:
    """Returns the result of a comparison of integers, if their bounds settle it."""
    test: Callable[[float, float], bool] = getattr(operator, name)
    if name in ("eq", "ne") and a[0] <= b[1] and b[0] <= a[1]:
        return test(0, 0) if a[0] == a[1] == b[0] == b[1] else None
    outcomes = {test(a[0], b[1]), test(a[1], b[0])}
    return outcomes.pop() if len(outcomes) == 1 else None


def compare(name: str, a: Number, b: Number) -> Number:
    """Compares real numbers. `name` is that of the function in `operator`."""
    weak = a.weak and b.weak
    if not a.is_integer:
        kind, predicate = "arith.cmpf", _FLOAT_PREDICATES[name]
    elif (known := decide(name, a.bounds, b.bounds)) is not None:
        return typed_literal(known, BOOL, weak)
    else:
        sign = "" if name in ("eq", "ne") else "s" if a.dtype.kind == "i" else "u"
        kind, predicate = "arith.cmpi", _INTEGER_PREDICATES.split().index(sign + name)
    return Number(emit.op(kind, [a.ssa, b.ssa], ir.i1, predicate=predicate), BOOL, weak)


def select(condition: Number, a: Number, otherwise: Operand) -> Number:
    b = a.like(otherwise)
    if condition.constant is not None:
        return a if condition.constant else b
    ssa = emit.op("arith.select", [condition.ssa, a.ssa, b.ssa], mlir_type(a.dtype))
    bounds = min(a.low, b.low), max(a.high, b.high)
    return Number(ssa, a.dtype, a.weak and b.weak, bounds)


def _extreme(pick: Callable[[float, float], float], a: Number, b: Number) -> Number:
    if a.dtype.kind == "f":
        return a.apply(f"arith.{pick.__name__}imumf", b)
    bounds = pick(a.low, b.low), pick(a.high, b.high)
    if a == b or a.high <= b.low or b.high <= a.low:
        return (a if a.bounds == bounds else b).as_weak(a.weak and b.weak)
    sign = "s" if a.dtype.kind == "i" else "u"
    return a.apply(f"arith.{pick.__name__}{sign}i", b, bounds=bounds)


def minimum(a: Number, b: Operand) -> Number:
    return _extreme(min, a, a.like(b))


def maximum(a: Number, b: Operand) -> Number:
    return _extreme(max, a, a.like(b))


def product(factors: tuple[Number, ...]) -> Number:
    return reduce(operator.mul, factors, ONE)


def every(conditions: list[Number]) -> Number:
    return reduce(operator.and_, conditions, TRUE)


def part_dtype(dtype: DType) -> DType:
    """The dtype of a complex number's real part."""
    return np.dtype(f"f{dtype.itemsize // 2}")


def parts(z: Number) -> tuple[Number, Number]:
    """Returns the real and imaginary parts of any number."""
    if z.dtype.kind != "c":
        return z, z.like(0)
    dtype = part_dtype(z.dtype)
    real, imag = (
        Number(emit.op(name, [z.ssa], mlir_type(dtype)), dtype, z.weak)
        for name in ("complex.re", "complex.im")
    )
    return real, imag


def make_complex(real: Number, imag: Number) -> Number:
    dtype = np.dtype(f"c{2 * real.dtype.itemsize}")
    ssa = emit.op("complex.create", [real.ssa, imag.ssa], mlir_type(dtype))
    return Number(ssa, dtype, real.weak and imag.weak)


def check(condition: Number, cls: type[BaseException], *args: object) -> None:
    """Makes the kernel raise `cls(*args)` unless `condition` holds."""
    if not condition.constant:
        emit.assertion(condition.ssa, Failure(cls, args))


def fail(cls: type[BaseException], *args: object) -> NoReturn:
    """Makes the kernel raise `cls(*args)`."""
    check(FALSE, cls, *args)
    raise emit.Unreachable
