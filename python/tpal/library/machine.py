"""What the library's kernels have in place of single instructions. None can fail."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tpal.errors import TypingError
from tpal.frontend.emit import casts, values
from tpal.frontend.emit.builder import Ssa, listed, types_of
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library.define import (
    TRUE,
    Choice,
    get_known,
    intrinsic,
    is_number,
    list_numbers,
    mismatch,
)
from tpal.types import (
    NONE,
    Array,
    Constant,
    DType,
    Literal,
    Record,
    Scalar,
    Type,
    members,
)
from tpal.types.scalars import DTYPE_CODES
from tpal.types.unions import subtract

_CHECK_ARGUMENTS = Constant("check the ranks and the dtypes of the arguments")


def get_dtype(type: Type) -> DType:
    """Returns the dtype that an argument such as `np.float32` or `"f4"` names."""
    named = get_known(type, "a dtype")
    try:
        dtype: DType = np.dtype(named)
    except TypeError as error:
        raise TypingError(
            str(error).partition("\n")[0], "use one like `np.float32`"
        ) from None
    if dtype.char not in DTYPE_CODES or not dtype.isnative:
        raise TypingError(
            f"kernels do not support the dtype {dtype}", "use one of numbers"
        )
    return Scalar.of(dtype).dtype


def expect_number(type: Type) -> None:
    """A union is let through, since only some of its members may be wrong."""
    if len(members(type)) == 1 and not is_number(type):
        raise mismatch("a number", type, str(_CHECK_ARGUMENTS.value))


def call_libm(emitter: Emitter, name: str, *operands: Ssa) -> Ssa:
    result = operands[0].type
    signature = f"({types_of(operands)}) -> {result}"
    symbol = emitter.module.declare(name + "f" * (result == "f32"), signature)
    return emitter.pure(f"func.call {symbol}({listed(operands)}) : {signature}", result)


@intrinsic()
def apply(site: Site, name: Constant, first: Scalar, *others: Scalar) -> Choice:
    """An op, or a function of the C library, on numbers of the type of `first`."""

    def emit(emitter: Emitter, _: Value, *operands: Value) -> Ssa:
        given = [values.cast(emitter, each, first.dtype) for each in operands]
        text = str(name.value)
        return (
            emitter.op(text, *given)
            if "." in text
            else call_libm(emitter, text, *given)
        )

    return Primitive(first.general, emit)


@intrinsic(unions=True)
def cast(site: Site, number: Type, dtype: Type) -> Choice:
    """`astype`, for any number."""
    target = get_dtype(dtype)
    expect_number(number)
    if not is_number(number):
        return None
    return Primitive(Scalar.of(target), lambda e, x, _: values.cast(e, x, target))


@intrinsic(unions=True)
def select(site: Site, condition: Type, yes: Type, no: Type) -> Choice:
    """`np.where`, for numbers."""
    dtype = site.promotion.common(*list_numbers(yes), *list_numbers(no))

    def emit(emitter: Emitter, holds: Value, *choices: Value) -> Ssa:
        a, b = (values.cast(emitter, each, dtype) for each in choices)
        return emitter.select(values.cast(emitter, holds, casts.BOOL), a, b)

    return Primitive(Scalar.of(dtype), emit)


@intrinsic()
def make_complex(site: Site, real: Scalar, imaginary: Scalar) -> Choice:
    part = site.promotion.common(real, imaginary)

    def emit(emitter: Emitter, *parts: Value) -> Ssa:
        return casts.make_complex(
            emitter, *(values.cast(emitter, x, part) for x in parts)
        )

    return Primitive(Scalar.of(np.dtype(f"c{2 * part.itemsize}")), emit)


@intrinsic(unions=True)
def kind(site: Site, operand: Type) -> Choice:
    """The kind of the dtype of an array or any number, such as "f"."""
    if isinstance(operand, Array):
        return Constant(operand.dtype.kind)
    expect_number(operand)
    return (
        Constant(site.promotion.common(*list_numbers(operand)).kind)
        if is_number(operand)
        else None
    )


@intrinsic()
def require(
    site: Site, condition: Type, what: Constant, hint: Constant = _CHECK_ARGUMENTS
) -> Choice:
    """Refuses the call, while it is compiled, unless `condition` is known to hold."""
    if condition != TRUE:
        raise TypingError(
            f"in a kernel, this function supports only {what.value}", str(hint.value)
        )
    return NONE


@intrinsic(unions=True)
def is_known(site: Site, number: Type) -> Choice:
    return Literal(isinstance(number, Literal))


def deliver(result: Any, out: Any) -> Any:
    """For an `out` that is not broadcast to. NumPy would compute in its dtype."""
    if out is None:
        return result
    require(
        isinstance(out, np.ndarray) and out.dtype == result.dtype,
        "an `out` that is an array of the result's dtype",
        "assign the result instead, as in `out[...] = result`",
    )
    if out.shape != result.shape:
        raise ValueError(f"`out` has the shape {out.shape}, not {result.shape}")
    out[...] = result
    return out


@intrinsic(unions=True)
def make_record(site: Site, cls: Constant, *items: Type) -> Choice:
    result = Record(items, cls.value)
    return Primitive(result, lambda _, *given: values.pack(result, given))


@intrinsic()
def field(site: Site, record: Record, number: Literal) -> Choice:
    return Primitive(
        record.items[number.value], lambda _, given, __: given.item(number.value)
    )


@intrinsic(unions=True)
def without(site: Site, value: Type, constant: Constant) -> Choice:
    """Returns a value that is known not to be `constant`."""
    return Primitive(subtract(value, constant), lambda _, given, __: given)


def write_fold(
    emitter: Emitter,
    type: Type,
    first: Value,
    second: Value,
    combine: Callable[[Value, Value], Value],
) -> Value:
    """Writes `combine(first, second)`, which is associative on values of `type`."""
    if emitter.catcher:
        return combine(
            *(values.convert(emitter, each, type) for each in (first, second))
        )
    types = values.layout(type)
    given = [
        x for each in (first, second) for x in values.convert(emitter, each, type).parts
    ]
    if not types:
        return Value(type)
    halves = [Value(type, tuple(map(emitter.fresh, types))) for _ in "lr"]
    body = emitter.nest(
        lambda: values.convert(emitter, combine(*halves), type).parts,
        "tpal.yield",
        [x for half in halves for x in half.parts],
    )
    signature = f"({types_of(given)}) -> ({listed(types)})"
    text = f"tpal.fold {listed(given)} : {signature} {body}"
    return Value(type, tuple(emitter.write(text, types)))


def count_bits(n: Any) -> Any:
    """The bits that an integer needs, if it is taken as unsigned."""
    return 64 - cast(apply("math.ctlz", cast(n, "L")), "l")
