"""The types of Python's objects, and the classes that kernels refuse."""

from __future__ import annotations

import enum
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import BuiltinMethodType, MethodType
from typing import Any

import numpy as np

from tpal._registry import get_method
from tpal.types import declared
from tpal.types.arrays import Array, Layout
from tpal.types.base import Constant, Type
from tpal.types.containers import Container, Contents, outline
from tpal.types.records import Bundle, Layer, Record, Stream, Tuple
from tpal.types.scalars import DTYPE_CODES, PYTHON_NUMBERS, Literal, type_of_number
from tpal.types.unions import MAX_MEMBERS, Union, join

#: What a subclass may define without changing what a kernel sees of it.
_HARMLESS = frozenset(
    [
        "__array_finalize__",
        "__array_priority__",
        "__class_getitem__",
        "__copy__",
        "__deepcopy__",
        "__dir__",
        "__doc__",
        "__format__",
        "__getnewargs__",
        "__getstate__",
        "__hash__",
        "__init__",
        "__init_subclass__",
        "__module__",
        "__new__",
        "__reduce__",
        "__reduce_ex__",
        "__repr__",
        "__setattr__",
        "__setstate__",
        "__str__",
    ]
)
#: Kernels call these where a class defines them.
OPERATOR_METHODS = frozenset(
    f"__{prefix}{name}__"
    for name in [
        "add",
        "sub",
        "mul",
        "truediv",
        "floordiv",
        "mod",
        "pow",
        "matmul",
        "lshift",
        "rshift",
        "and",
        "or",
        "xor",
        "neg",
        "pos",
        "abs",
        "invert",
        "eq",
        "ne",
        "lt",
        "le",
        "gt",
        "ge",
    ]
    for prefix in ("", "r", "i")
)


class Buffer(np.ndarray[Any, Any]):
    """The memory of an object whose items are Python's numbers, such as bytes.

    In a kernel it is a record of this class, which holds an array.
    """


class CopyingBuffer(Buffer):
    """One whose slices are copies, as those of a bytearray are."""


class Parts(tuple[Any, ...]):
    """The plain arrays of a structured or a datetime64 argument."""

    layer: Layer


class Guest:
    """A container that is an argument. Its class stands for the types of its items."""

    def __init__(self, value: Any) -> None:
        self.value = value


class TypedContainer:
    """What the front end sees of Numba's typed containers."""

    _plain_class: type
    #: The type of an item, or those of a key and a value. Empty, until it is known.
    _fields: tuple[declared.Declared, ...]

    @classmethod
    def _make_empty(cls, fields: tuple[declared.Declared, ...]) -> Any:
        result = cls()
        result._fields = fields
        return result


def get_container_class(value: object) -> type | None:
    if isinstance(value, TypedContainer):
        return value._plain_class
    return type(value) if type(value) in (list, dict, set) else None


def get_stream_class(value: object) -> type | None:
    """Returns its class, if it is a random generator. That imports none of them."""
    cls = type(value)
    is_known = cls.__module__.startswith(("numpy.random", "random"))
    return (
        cls
        if is_known and cls.__name__ in ("Generator", "Random", "RandomState")
        else None
    )


def is_draw(value: object) -> bool:
    """Whether it is a function of `random` or `np.random`, bound to their state."""
    return isinstance(value, MethodType | BuiltinMethodType) and bool(
        get_stream_class(value.__self__)
    )


@functools.lru_cache(maxsize=256)
def find_overrides(cls: type, base: type) -> frozenset[str]:
    """Returns what `cls` defines that `base` has too, or that is an operator."""
    own = (each for each in cls.__mro__ if each not in base.__mro__)
    names = {name for each in own for name in vars(each)} - _HARMLESS
    known = {name for each in base.__mro__ for name in vars(each)} | OPERATOR_METHODS
    return frozenset(names & (known | {"__bool__", "__reversed__"}))


def _refuse_overrides(cls: type, base: type, hint: str) -> None:
    names = find_overrides(cls, base)
    if not issubclass(base, np.ndarray | np.generic):
        names -= OPERATOR_METHODS
    if issubclass(cls, enum.Flag):
        # It does what an int's does.
        names -= {"__bool__"}
    if base is tuple:
        names = frozenset(name for name in names if name.startswith("__"))
    if names:
        raise TypeError(
            f"kernels would ignore that {cls.__name__} defines {min(names)}; {hint}"
        )


def _check_dtype(dtype: np.dtype[Any]) -> None:
    if dtype.char not in DTYPE_CODES:
        raise TypeError(
            f"kernels do not support the dtype {dtype}; convert it with astype() "
            "to bool, an integer type, a float or a complex type of up to 128 bits"
        )


def refuse_mask(cls: type) -> None:
    if any(base.__name__ == "MaskedArray" for base in cls.__mro__):
        raise TypeError("its mask would be ignored; pass its .filled() instead")


def _type_of_array(array: np.ndarray[Any, Any]) -> Type:
    cls = type(array)
    refuse_mask(cls)
    if cls is not np.memmap:
        _refuse_overrides(cls, np.ndarray, "pass np.asarray() of it, if that will do")
    if array.dtype.names or array.dtype.kind in "mM":
        raise TypeError(
            f"an array of {array.dtype} must be an argument; pass it to the kernel"
        )
    _check_dtype(array.dtype)
    flags = array.flags
    layout: Layout = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
    plain = Array(array.dtype, array.ndim, layout)
    return Record([plain], cls) if isinstance(array, Buffer) else plain


def is_number(value: object) -> bool:
    return isinstance(value, (*PYTHON_NUMBERS, np.number, np.bool)) and not isinstance(
        value, np.timedelta64
    )


def typeof(value: Any, *, is_known: bool = False) -> Type:
    """Returns the type of `value`. Raises TypeError if kernels have none for it.

    If it `is_known`, its numbers are literals.
    """
    if isinstance(value, np.ndarray):
        return _type_of_array(value)
    if isinstance(value, Parts):
        return Bundle(map(typeof, value), value.layer)
    if isinstance(value, Guest):
        return _type_of_all([value.value])
    if isinstance(value, np.datetime64 | np.timedelta64):
        return Bundle(
            [typeof(value.view(np.int64), is_known=is_known)], Layer(value.dtype, None)
        )
    if cls := get_stream_class(value):
        return Stream([Array(np.dtype(np.int64), 1)], cls)
    if is_draw(value):
        return Record(
            [Constant(get_method(value.__name__)), typeof(value.__self__)], MethodType
        )
    if isinstance(value, tuple):
        _refuse_overrides(type(value), tuple, "pass a plain tuple")
        return Tuple((typeof(item, is_known=is_known) for item in value), type(value))
    if isinstance(
        value, list | dict | set | TypedContainer | bytes | bytearray | memoryview
    ):
        raise TypeError(
            f"kernels cannot read a {type(value).__name__} from outside; "
            "pass it as an argument, or make it a tuple or a NumPy array"
        )
    if not is_number(value):
        return Constant(value)
    if isinstance(value, np.generic):
        _check_dtype(value.dtype)
        _refuse_overrides(type(value), value.dtype.type, "convert it first")
    else:
        base = next(each for each in PYTHON_NUMBERS if isinstance(value, each))
        _refuse_overrides(type(value), base, f"convert it with {base.__name__}()")
    return Literal(value) if is_known else type_of_number(value)


def _group(
    items: Sequence[Any], get_key: Callable[[Any], object]
) -> Iterable[list[Any]]:
    groups: dict[object, list[Any]] = {}
    for item in items:
        groups.setdefault(get_key(item), []).append(item)
    return groups.values()


def _type_of_containers(containers: Sequence[Any], cls: type) -> Type:
    first, chain = containers[0], itertools.chain.from_iterable
    contents = Contents()
    if fields := getattr(first, "_fields", ()):
        whole = (declared.DictType if cls is dict else declared.ListType)(*fields)
        declared.instantiate(
            whole, lambda own: contents if own is whole else Contents()
        )
    if isinstance(first, TypedContainer):
        contents.declared = functools.partial(first._make_empty, fields)
    is_declared = [isinstance(each, declared.Numeric) for each in fields] or [False] * 2
    if not is_declared[0]:
        contents.widen(
            0,
            _type_of_all(
                first
                if containers[1:] == [] and type(first) is list
                else [*chain(containers)]
            ),
        )
    if cls is dict and not is_declared[1]:
        contents.widen(1, _type_of_all([*chain(each.values() for each in containers)]))
    return Container(cls, contents)


def _type_of_alike(items: Sequence[Any]) -> Iterator[Type]:
    """`items` have one class."""
    first = items[0]
    if cls := get_container_class(first):
        yield _type_of_containers(items, cls)
    elif isinstance(first, tuple):
        _refuse_overrides(type(first), tuple, "pass a plain tuple")
        for group in _group(items, len):
            yield Tuple(map(_type_of_all, zip(*group, strict=True)), type(first))
    elif isinstance(first, np.ndarray | np.datetime64 | np.timedelta64):
        for group in _group(items, lambda x: (x.dtype, x.ndim, x.flags.num)):
            if not (group[0].flags.aligned and group[0].dtype.isnative):
                raise TypeError(
                    "an array in it is not aligned, or has another byte order"
                )
            yield typeof(group[0])
    elif is_number(first):
        yield typeof(type(first)(0) if type(first) is int else first)
    elif first is None or type(first) is str:
        known = sorted(set(items), key=str)
        if len(known) > MAX_MEMBERS:
            raise TypeError(
                f"a container may have at most {MAX_MEMBERS} different strings"
            )
        yield from map(Constant, known)
    else:
        raise TypeError(f"kernels do not support a container of {type(first).__name__}")


def _type_of_all(items: Sequence[Any]) -> Type:
    """Returns the type that holds all `items`."""
    groups = [items] if len(set(map(type, items))) == 1 else _group(items, type)
    ordered = sorted(groups, key=lambda group: type(group[0]).__name__)
    return join(*(each for group in ordered for each in _type_of_alike(group)))


def describe_object(value: Any) -> declared.Declared:
    """Numba's `typeof`."""
    if isinstance(value, Guest):
        return describe_object(value.value)
    if isinstance(value, Parts):
        return declared.describe(typeof(value))
    if isinstance(value, TypedContainer) and value._fields:
        return (declared.DictType if value._plain_class is dict else declared.ListType)(
            *value._fields
        )
    if isinstance(value, np.ndarray | np.void) and value.dtype.char not in DTYPE_CODES:
        element = declared.from_dtype(value.dtype)
        return declared.Array(element, value.ndim, "A") if value.ndim else element
    is_plain = get_container_class(value) or isinstance(value, tuple)
    return declared.describe(_type_of_all([value]) if is_plain else typeof(value))


def _spell(type: Type) -> str:
    """Returns a text that is the same only for types that compile alike."""
    if isinstance(type, Container):
        own = type.contents
        args = getattr(own.declared, "args", "")
        return f"{type.cls.__name__}[{args}{[*map(_spell, own.fields)]}]"
    if isinstance(type, Record):
        return (
            f"{type.cls}{getattr(type.cls, '_fields', '')}{[*map(_spell, type.items)]}"
        )
    if isinstance(type, Union):
        return str([*map(_spell, type.members)])
    return f"{type}{getattr(type, 'layout', '')}{getattr(type, 'cls', '')}"


@functools.lru_cache(maxsize=1024)
def _get_guest_class(outlined: object, spelling: str) -> type[Guest]:
    return type(spelling, (Guest,), {})


def invite(container: Any) -> Guest:
    try:
        type = _type_of_all([container])
    except RecursionError:
        raise TypeError("the container holds itself, or is nested too deeply") from None
    return _get_guest_class(outline(type), _spell(type))(container)
