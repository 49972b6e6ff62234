"""Types and attributes from Python values."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

from ._native import Attribute, Type, float_attribute

AttributeLike: TypeAlias = (
    Attribute
    | Type
    | bool
    | int
    | float
    | str
    | Sequence["AttributeLike"]
    | Mapping[str, "AttributeLike"]
)

_type = lru_cache(1024)(Type)
_attribute = lru_cache(1024)(Attribute)

i1, i8, i16, i32, i64 = (Type(f"i{width}") for width in (1, 8, 16, 32, 64))
f16, f32, f64 = (Type(f"f{width}") for width in (16, 32, 64))
bf16 = Type("bf16")
index = Type("index")

UNIT = Attribute("unit")
DYNAMIC = -(2**63)
"""Marks an entry of `static_sizes` and its like as given by an operand."""


def join(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def _size(size: int | None) -> str:
    return "?" if size is None else str(size)


def _shaped(shape: Iterable[int | None], element: Type) -> str:
    return "x".join([*map(_size, shape), str(element)])


def memref_type(
    shape: Iterable[int | None],
    element: Type,
    strides: Iterable[int | None] | None = None,
    offset: int | None = 0,
) -> Type:
    """A memref, row-major unless it has `strides`. None stands for dynamic."""
    if strides is None:
        if offset != 0:
            raise ValueError("a memref with an offset needs strides")
        return _type(f"memref<{_shaped(shape, element)}>")
    layout = f"strided<[{join(map(_size, strides))}], offset: {_size(offset)}>"
    return _type(f"memref<{_shaped(shape, element)}, {layout}>")


def tensor_type(shape: Iterable[int | None], element: Type) -> Type:
    """A ranked tensor. None stands for dynamic."""
    return _type(f"tensor<{_shaped(shape, element)}>")


def complex_type(element: Type) -> Type:
    return _type(f"complex<{element}>")


def function_type(inputs: Iterable[Type], results: Iterable[Type]) -> Type:
    return _type(f"({join(inputs)}) -> ({join(results)})")


def _quote(text: str) -> str:
    escaped = (
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}"
        for byte in str.encode(text)
    )
    return f'"{"".join(escaped)}"'


def attribute(value: AttributeLike, type: Type | None = None) -> Attribute:
    """The attribute for a Python value, list or dict.

    A number is an i1, i64 or f64 unless it is given a `type`.
    """
    if isinstance(value, Attribute):
        return value
    if isinstance(value, numbers.Real):
        return _number(value, type)
    if type is not None:
        raise TypeError(f"only a number can be given a type, not {value!r}")
    if isinstance(value, str):
        return _attribute(_quote(value))
    if isinstance(value, Type):
        return _attribute(str(value))
    if isinstance(value, Mapping):
        entries = (f"{_quote(key)} = {attribute(item)}" for key, item in value.items())
        return _attribute(f"{{{join(entries)}}}")
    if isinstance(value, Sequence):
        return _attribute(f"[{join(map(attribute, value))}]")
    raise TypeError(f"there is no attribute for {value!r}")


def _number(value: numbers.Real, type: Type | None) -> Attribute:
    if isinstance(value, numbers.Integral) and not (type and type.is_float):
        type = type or (i1 if isinstance(value, bool) else i64)
        return _attribute(f"{int(value)} : {type}")
    return float_attribute(float(value), type or f64)


def symbol(name: str) -> Attribute:
    """A reference to a function or another symbol."""
    return _attribute(f"@{_quote(name)}")


def dense_array(values: Iterable[int], type: Type = i64) -> Attribute:
    """An `array<i64: ...>`, as `static_sizes` and its like are."""
    items = join(values)
    return _attribute(f"array<{type}: {items}>" if items else f"array<{type}>")
