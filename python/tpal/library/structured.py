"""Arrays whose dtype is structured or counts time: what works on each part."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from tpal.errors import TypingError, UnsupportedError
from tpal.frontend.emit import values
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library.define import (
    Choice,
    attribute,
    get_known,
    implements,
    intrinsic,
    method,
)
from tpal.library.iteration import item_at, positions
from tpal.library.machine import field, require
from tpal.library.tuples import map_items, zip_items
from tpal.types import NONE, Array, Constant, DType, Literal, Scalar, Tuple, Type
from tpal.types.records import Bundle, Layer
from tpal.types.scalars import DTYPE_CODES


def _is_bundle(type: Type) -> bool:
    return isinstance(type, Bundle)


def _is_array(type: Type) -> bool:
    return isinstance(type, Bundle) and type.is_array


def _list_dtypes(dtype: DType) -> list[DType]:
    return (
        [dtype[name] for name in dtype.names] if dtype.names else [np.dtype(np.int64)]
    )


def _count_inner_axes(dtype: DType) -> int:
    """A field that kernels cannot read, such as a string, is held as its bytes."""
    is_opaque = dtype.base.char not in DTYPE_CODES + "mM" and not dtype.base.names
    return dtype.ndim + is_opaque


@intrinsic()
def get_parts(site: Site, whole: Bundle) -> Choice:
    return Primitive(Tuple(whole.items), lambda _, given: given.parts)


@intrinsic()
def bundle(site: Site, dtype: Constant, parts: Tuple, is_scalar: Literal) -> Choice:
    """The result is a scalar only if it has no axes, too."""
    first, own = parts.items[0], dtype.value
    assert isinstance(own, np.dtype) and isinstance(first, Array | Bundle | Scalar)
    ndim = first.ndim - _count_inner_axes(_list_dtypes(own)[0])
    is_array = ndim or not (is_scalar.value or isinstance(first, Scalar))
    result = Bundle(parts.items, Layer(own, ndim if is_array else None))
    return Primitive(result, lambda _, __, given, ___: values.pack(result, [given]))


@intrinsic()
def is_bundled(site: Site, x: Type) -> Choice:
    return Literal(isinstance(x, Bundle))


def _apply(function: Any, whole: Any, is_scalar: Any = False) -> Any:
    """Returns `function` of each plain array in `whole`."""
    if not is_bundled(whole):
        return function(whole)
    return bundle(
        whole.dtype,
        map_items(lambda x: _apply(function, x), get_parts(whole)),
        is_scalar,
    )


def _get_shape(whole: Any) -> Any:
    return np.shape(field(whole, 0))[: whole.ndim]


def _define_fact(name: str, get: Any) -> None:
    intrinsic(attribute(name))(lambda site, a: get(a) if _is_bundle(a) else None)


_define_fact("dtype", lambda a: Constant(a.dtype))
_define_fact("ndim", lambda a: Literal(a.ndim))
_define_fact("itemsize", lambda a: Literal(a.dtype.itemsize))
implements(attribute("shape"), np.shape, when=_is_bundle)(_get_shape)
implements(attribute("size"), np.size, when=_is_bundle)(lambda a: math.prod(a.shape))
implements(np.ndim, when=_is_bundle)(lambda a: a.ndim)
implements(len, when=_is_array)(lambda a, /: a.shape[0])
implements(positions, when=_is_array)(lambda a: range(len(a)))
implements(item_at, when=_is_array)(lambda a, k: a[k])
implements(np.asarray, when=_is_array)(lambda a: a)


@implements(method("copy"), np.copy, np.array, when=_is_bundle)
def _copy(a: Any) -> Any:
    return _apply(lambda x: x.copy(), a, not isinstance(a, np.ndarray))


@implements(method("reshape"), when=_is_array)
def _reshape(a: Any, *shape: Any) -> Any:
    sizes = shape[0] if isinstance(shape[0], tuple) else shape
    return _apply(lambda x: x.reshape(*sizes, *x.shape[a.ndim :]), a)


implements(method("ravel"), np.ravel, when=_is_array)(lambda a: a.reshape(a.size))


# Indexing


@intrinsic()
def _get_field(site: Site, whole: Bundle, key: Type) -> Choice:
    names, name = whole.dtype.names or (), get_known(key, "the name of a field")
    name = (
        names[name]
        if isinstance(name, int) and -len(names) <= name < len(names)
        else name
    )
    if name not in names:
        raise TypingError(
            f"there is no field {name!r}", f"use one of {', '.join(names)}"
        )
    if _count_inner_axes(whole.dtype[name]) > whole.dtype[name].ndim:
        raise UnsupportedError(
            f"kernels do not support the dtype {whole.dtype[name]} "
            f"of the field {name!r}",
            "use it outside the kernel",
        )
    at = names.index(name)
    return Primitive(whole.items[at], lambda _, given, __: given.item(at))


def _is_field(whole: Any, index: Any) -> Any:
    return isinstance(index, str) or not isinstance(whole, np.ndarray)


def _pick(array: Any, ndim: Any, index: Any) -> Any:
    """Indexes the first `ndim` axes. The result is an array, even with no axes."""
    items = index if isinstance(index, tuple) else (index,)
    return array[
        items
        + ((slice(None),) * (array.ndim - ndim) if _has_ellipsis(items) else (...,))
    ]


@intrinsic(unions=True)
def _has_ellipsis(site: Site, index: Type) -> Choice:
    return Literal(
        Constant(...) in (index.items if isinstance(index, Tuple) else [index])
    )


@implements(operator.getitem, when=_is_bundle)
def _get_item(whole: Any, index: Any) -> Any:
    if whole.dtype.names is None:
        return bundle(whole.dtype, (field(whole, 0)[index],), False)
    if not _is_field(whole, index):
        return _apply(
            lambda x: _pick(x, whole.ndim, index), whole, not _has_ellipsis(index)
        )
    part = _get_field(whole, index)
    return part if isinstance(whole, np.ndarray) or part.ndim else part[()]


@implements(operator.setitem, when=_is_bundle)
def _set_item(whole: Any, index: Any, value: Any) -> None:
    if whole.dtype.names is None:
        field(whole, 0)[index] = (
            field(value.astype(whole.dtype), 0) if is_bundled(value) else value
        )
    elif _is_field(whole, index):
        _get_field(whole, index)[...] = value
    else:
        parts = get_parts(whole)
        others = (
            get_parts(value)
            if is_bundled(value)
            else value
            if isinstance(value, tuple)
            else (value,) * len(parts)
        )
        require(len(parts) == len(others), "a value with an item for each field")
        zip_items(lambda part, own: _store(part, whole.ndim, index, own), parts, others)


def _store(part: Any, ndim: Any, index: Any, value: Any) -> None:
    items = index if isinstance(index, tuple) else (index,)
    part[items + (slice(None),) * (part.ndim - ndim if _has_ellipsis(items) else 0)] = (
        value
    )


@intrinsic(setattr)
def _set_attribute(site: Site, owner: Type, name: Constant, value: Type) -> Choice:
    if not isinstance(owner, Bundle):
        raise UnsupportedError(
            "assigning an attribute is not supported in a kernel",
            "return the new value, or keep it in an array",
        )
    return site.call(operator.setitem, owner, name, value)


# New arrays


@intrinsic()
def _list_fields(site: Site, dtype: Constant) -> Choice:
    """Returns the dtype of each part, and the axes that it adds."""
    assert isinstance(dtype.value, np.dtype)
    described = []
    for each in _list_dtypes(dtype.value):
        is_opaque = _count_inner_axes(each) > each.ndim
        shape = each.shape + (each.base.itemsize,) * is_opaque
        described.append(
            Tuple(
                [
                    Constant(np.dtype("B") if is_opaque else each.base),
                    Tuple(map(Literal, shape)),
                ]
            )
        )
    return Tuple(described)


def _make(make: Any, shape: Any, dtype: Any) -> Any:
    sizes = shape if isinstance(shape, tuple) else (shape,)
    return bundle(
        dtype,
        map_items(lambda own: make(sizes + own[1], own[0]), _list_fields(dtype)),
        False,
    )


def _define_maker(make: Any, make_like: Any) -> None:
    @intrinsic(make)
    def choose(site: Site, shape: Type, dtype: Type = NONE) -> Choice:
        own = read_dtype(dtype)
        if own is None:
            return None
        plan = site.call(_make, Constant(make), shape, Constant(own))
        given = Value(Constant(make)), Value(Constant(own))
        return Primitive(
            plan.result, lambda e, size, _: e.apply(plan, given[0], size, given[1])
        )

    implements(make_like, when=_is_array)(lambda a: _make(make, a.shape, a.dtype))


def read_dtype(given: Type) -> DType | None:
    """Returns None unless it names a structured dtype, or one of time."""

    def read(type: Type) -> Any:
        return (
            type.cls(map(read, type.items))
            if isinstance(type, Tuple)
            else get_known(type, "a dtype")
        )

    try:
        dtype: DType = np.dtype(read(given))
    except (TypeError, ValueError):
        return None
    return dtype if dtype.names or dtype.kind in "mM" else None


_define_maker(np.empty, np.empty_like)
_define_maker(np.zeros, np.zeros_like)
