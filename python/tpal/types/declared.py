"""Types as users write them in signatures, under Numba's names."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tpal.types import arrays, base, records, scalars
from tpal.types.containers import Container, Contents
from tpal.types.unions import Union, join, subtract


class Declared:
    """Two are equal if they have one name."""

    name: str

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Declared) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __call__(self, *parameters: Any) -> Any:
        return Signature(self, tuple(map(read, parameters)))

    def __getitem__(self, axes: slice | tuple[slice, ...]) -> Array:
        given = axes if isinstance(axes, tuple) else (axes,)
        if not all(isinstance(axis, slice) for axis in given):
            raise KeyError(f"write an array of {self} as {self}[:] or {self}[:, ::1]")
        is_unit = [axis.step == 1 for axis in given] or [True]
        return Array(
            self, len(given), "C" if is_unit[-1] else "F" if is_unit[0] else "A"
        )


class Signature(NamedTuple):
    #: None if it is to be inferred.
    return_type: Declared | None
    args: tuple[Declared, ...]

    def __repr__(self) -> str:
        return f"({', '.join(map(repr, self.args))}) -> {self.return_type}"


class Numeric(Declared):
    """Calling it converts a number. NumPy takes it for its `dtype`."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.dtype: scalars.DType = np.dtype(name)
        self.bitwidth = 8 * self.dtype.itemsize

    def __call__(self, *given: Any) -> Any:
        if len(given) != 1 or isinstance(given[0], Declared):
            return super().__call__(*given)
        converted = np.asarray(given[0]).astype(self.dtype)
        return converted if converted.ndim else converted[()]


class Boolean(Numeric):
    pass


class Number(Numeric):
    pass


class Integer(Number):
    @property
    def signed(self) -> bool:
        return self.dtype.kind == "i"

    @property
    def minval(self) -> int:
        return int(np.iinfo(self.dtype).min)

    @property
    def maxval(self) -> int:
        return int(np.iinfo(self.dtype).max)


class Float(Number):
    pass


class Complex(Number):
    @property
    def underlying_float(self) -> Declared:
        return from_dtype(np.finfo(self.dtype).dtype)


class Record(Declared):
    """An element of a structured array."""

    def __init__(self, dtype: scalars.DType) -> None:
        super().__init__(f"Record({dtype})")
        self.dtype = dtype


class NPDatetime(Declared):
    code = "M8"

    def __init__(self, unit: str) -> None:
        self.unit = unit
        self.dtype: scalars.DType = np.dtype(
            f"{self.code}[{unit}]" if unit else self.code
        )
        super().__init__(self.dtype.name)


class NPTimedelta(NPDatetime):
    code = "m8"


class Array(Declared):
    def __init__(
        self,
        dtype: Declared,
        ndim: int,
        layout: str,
        readonly: bool = False,
        aligned: bool = True,
    ) -> None:
        super().__init__(f"array({dtype}, {ndim}d, {layout})")
        self.dtype, self.ndim, self.layout = dtype, ndim, layout
        self.mutable = not readonly

    def copy(self, **changes: Any) -> Array:
        own: dict[str, Any] = {
            "dtype": self.dtype,
            "ndim": self.ndim,
            "layout": self.layout,
        }
        return Array(**own | changes)


class BaseTuple(Declared):
    def __init__(self, types: Sequence[Declared]) -> None:
        self.types = tuple(types)
        self.count = len(self.types)
        super().__init__(f"Tuple({', '.join(map(repr, self.types))})")

    def __len__(self) -> int:
        return self.count

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Declared]:
        return iter(self.types)

    def __getitem__(self, index: Any) -> Any:
        return self.types[index]


class Tuple(BaseTuple):
    pass


class UniTuple(BaseTuple):
    def __init__(self, dtype: Declared, count: int) -> None:
        super().__init__([dtype] * count)
        self.dtype = dtype


class Optional(Declared):
    def __init__(self, type: Declared) -> None:
        super().__init__(f"Optional({type})")
        self.type = type


class DType(Declared):
    """That of a dtype which is passed as a value."""

    def __init__(self, dtype: Declared) -> None:
        super().__init__(f"dtype({dtype})")
        self.dtype = dtype


class NumberClass(DType):
    """That of a class such as `np.float32`."""

    @property
    def instance_type(self) -> Declared:
        return self.dtype


class Collection(Declared):
    """`fields` are the type of an item, or those of a key and of a value."""

    cls: type = list

    def __init__(self, *fields: Declared, reflected: bool = False) -> None:
        self.fields = tuple(map(read, fields))
        self.dtype = self.item_type = self.key_type = self.fields[0]
        self.value_type = self.fields[-1]
        super().__init__(f"{type(self).__name__}[{', '.join(map(repr, fields))}]")


class List(Collection):
    pass


class ListType(Collection):
    pass


class Set(Collection):
    cls = set


class DictType(Collection):
    cls = dict


class NoneType(Declared):
    pass


class UnicodeType(Declared):
    pass


class Omitted(Declared):
    """A parameter that is left to its default."""

    def __init__(self, value: object) -> None:
        super().__init__(f"omitted({value!r})")
        self.value = value


class FunctionType(Declared):
    def __init__(self, signature: Signature) -> None:
        super().__init__(f"FunctionType[{signature}]")


none = NoneType("none")
unicode_type = UnicodeType("unicode_type")
#: Stands for whatever has no other name, and takes anything.
pyobject = Declared("pyobject")

_KINDS = {"b": Boolean, "i": Integer, "u": Integer, "f": Float, "c": Complex}
NUMBERS = {
    each.name: _KINDS[each.kind](each.name)
    for each in map(np.dtype, scalars.DTYPE_CODES)
}
_ALIASES = (
    {"boolean": "?", "bool_": "?", "byte": "u1", "uchar": "B", "char": "b"}
    | {
        name: name.rstrip("_")
        for name in [
            "b1",
            "i1",
            "i2",
            "i4",
            "i8",
            "u1",
            "u2",
            "u4",
            "u8",
            "f4",
            "f8",
            "c8",
            "c16",
            "intp",
            "uintp",
            "intc",
            "uintc",
            "int_",
            "uint",
            "short",
            "ushort",
            "long_",
            "ulong",
            "longlong",
            "ulonglong",
            "double",
            "float_",
        ]
    }
    | {"size_t": "L", "ssize_t": "l"}
)
_MAKERS = (
    Array,
    DictType,
    FunctionType,
    List,
    ListType,
    NPDatetime,
    NPTimedelta,
    Omitted,
    Optional,
    Set,
    Tuple,
    UniTuple,
)
#: All that a signature can mention.
NAMES: dict[str, Any] = {
    **NUMBERS,
    **{alias: NUMBERS[np.dtype(code).name] for alias, code in _ALIASES.items()},
    **{maker.__name__: maker for maker in _MAKERS},
    **{"none": none, "void": none, "optional": Optional, "pyobject": pyobject},
    **{"string": unicode_type, "unicode_type": unicode_type},
}


def from_dtype(dtype: Any) -> Declared:
    own: scalars.DType = np.dtype(dtype)
    if own.names:
        return Record(own)
    if own.kind in "mM":
        unit = own.name.partition("[")[2].rstrip("]")
        return (NPDatetime if own.kind == "M" else NPTimedelta)(unit)
    if own.name not in NUMBERS:
        raise TypeError(f"kernels do not support the dtype {own}")
    return NUMBERS[own.name]


def _evaluate(node: ast.expr | None) -> Any:
    match node:
        case None:
            return None
        case ast.Constant(value):
            return value
        case ast.Name(name) | ast.Attribute(_, name) if name in NAMES:
            return NAMES[name]
        case ast.Tuple(items) | ast.List(items):
            return tuple(map(_evaluate, items))
        case ast.Slice(lower, upper, step):
            return slice(*map(_evaluate, (lower, upper, step)))
        case ast.Subscript(owner, index):
            return _evaluate(owner)[_evaluate(index)]
        case ast.Call(callee, arguments, keywords):
            named = {str(x.arg): _evaluate(x.value) for x in keywords}
            return _evaluate(callee)(*map(_evaluate, arguments), **named)
    raise TypeError(f"`{ast.unparse(node)}` is not a type")


def _parse(text: str) -> Any:
    try:
        return _evaluate(ast.parse(f"({text})", mode="eval").body)
    except (KeyError, SyntaxError, TypeError) as error:
        raise TypeError(f"cannot read {text!r} as a type: {error.args[0]}") from None


def is_numbas(value: object) -> bool:
    """Whether it is one of the types of Numba itself."""
    return type(value).__module__.startswith("numba.core.types")


def read(given: Any) -> Declared:
    """Takes a type, its name, or a class of numbers."""
    if isinstance(given, str):
        given = _parse(given)
    if given is None or isinstance(given, Declared):
        return given or none
    if is_numbas(given):
        if hasattr(given, "layout"):
            return Array(read(given.dtype), given.ndim, given.layout)
        if hasattr(given, "types"):
            return Tuple([*map(read, given.types)])
        found: Declared = NAMES.get(given.name, pyobject)
        return found
    if isinstance(given, type | np.dtype):
        return unicode_type if given is str else from_dtype(given)
    raise TypeError(f"{given!r} is not a type")


def read_signature(given: Any) -> Signature:
    is_text = isinstance(given, str)
    given = _parse(given) if is_text else given
    if hasattr(given, "return_type"):
        result = given.return_type
        return Signature(result and read(result), tuple(map(read, given.args)))
    if not isinstance(given, tuple) and not is_text:
        raise TypeError(
            f"expected a function or a signature, not {type(given).__name__}"
        )
    return Signature(
        None, tuple(map(read, given if isinstance(given, tuple) else [given]))
    )


def read_signatures(given: object) -> tuple[Signature, ...]:
    """Takes None, a signature, or a list of them."""
    several = given if isinstance(given, list) else [] if given is None else [given]
    return tuple(map(read_signature, several))


def describe(type: base.Type) -> Declared:
    """Returns the name that Numba has for an inferred type."""
    if isinstance(type, scalars.Scalar):
        return from_dtype(np.uint64 if type.general == scalars.WIDE else type.dtype)
    if isinstance(type, arrays.Array):
        layout = type.layout if type.layout in "CF" else "A"
        return Array(from_dtype(type.dtype), type.ndim, layout)
    if isinstance(type, records.Bundle):
        element = from_dtype(type.dtype)
        return Array(element, type.ndim, "A") if type.is_array else element
    if isinstance(type, records.Tuple):
        items = [*map(describe, type.items)]
        if type.cls is list:
            return List(items[-1] if items else pyobject)
        return UniTuple(items[0], len(items)) if len(set(items)) == 1 else Tuple(items)
    if isinstance(type, Container):
        fields = map(describe, type.contents.fields[: 1 + (type.cls is dict)])
        as_list = ListType if type.contents.declared else List
        makers: dict[object, Callable[..., Declared]] = {
            list: as_list,
            dict: DictType,
            set: Set,
        }
        return makers[type.cls](*fields)
    if isinstance(type, Union):
        rest = subtract(type, base.NONE)
        return describe(type.members[-1]) if rest == type else Optional(describe(rest))
    if type == base.NONE:
        return none
    return _describe_constant(type.value if isinstance(type, base.Constant) else None)


def _describe_constant(value: object) -> Declared:
    if isinstance(value, np.dtype) and value.kind in "biufc":
        return DType(from_dtype(value))
    for number in NUMBERS.values():
        if value is number or value is number.dtype.type:
            return NumberClass(number)
    return unicode_type if isinstance(value, str) else pyobject


def is_like(given: Declared, wanted: Declared) -> bool:
    """Whether a value that is a `given` will do, as it is, for a `wanted`."""
    if isinstance(given, Array) and isinstance(wanted, Array):
        return (given.dtype, given.ndim) == (wanted.dtype, wanted.ndim)
    if isinstance(given, Collection) and isinstance(wanted, Collection):
        return given.cls is wanted.cls and all(
            map(is_like, given.fields, wanted.fields)
        )
    if isinstance(given, BaseTuple) and isinstance(wanted, BaseTuple):
        return len(given) == len(wanted) and all(map(is_like, given, wanted))
    return given == wanted or pyobject in (given, wanted)


def is_convertible(given: Declared, wanted: Declared) -> bool:
    """As `is_like`, but numbers may be converted."""
    if isinstance(wanted, Optional):
        own = given.type if isinstance(given, Optional) else given
        return given == none or is_convertible(own, wanted.type)
    if isinstance(given, Optional):
        return is_convertible(given.type, wanted)
    if isinstance(given, Numeric) and isinstance(wanted, Numeric):
        return isinstance(wanted, Complex) or not isinstance(given, Complex)
    if isinstance(given, BaseTuple) and isinstance(wanted, BaseTuple):
        return len(given) == len(wanted) and all(map(is_convertible, given, wanted))
    return isinstance(wanted, Omitted | FunctionType) or is_like(given, wanted)


def instantiate(type: Declared, make: Callable[[Collection], Contents]) -> base.Type:
    """The opposite of `describe`, with `NEVER` for what is left to be inferred."""
    if isinstance(type, Numeric):
        return scalars.Scalar.of(type.dtype)
    if isinstance(type, Array) and isinstance(type.dtype, Numeric):
        layout: Any = type.layout
        return arrays.Array(type.dtype.dtype, type.ndim, layout)
    if isinstance(type, BaseTuple):
        return records.Tuple(instantiate(each, make) for each in type)
    if isinstance(type, Optional):
        return join(base.NONE, instantiate(type.type, make))
    if isinstance(type, Collection):
        contents = make(type)
        if not contents.is_fixed:
            contents.fields[: len(type.fields)] = (
                instantiate(x, make) for x in type.fields
            )
            contents.is_fixed = True
        return Container(type.cls, contents)
    return base.NONE if type == none else base.NEVER
