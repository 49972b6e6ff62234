"""Arguments that cannot be passed as they are: converted, copied or refused."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from tpal import _runtime
from tpal._program import Slot
from tpal.types.objects import refuse_mask

Array: TypeAlias = np.ndarray[Any, Any]

#: What checking or converting an argument may raise.
REFUSALS = (TypeError, ValueError, OverflowError, BufferError)


def _from_dlpack(producer: Any) -> Array:
    """Views the memory of `producer`, and never a copy, to which writes are lost."""
    try:
        producer.__dlpack__(max_version=(1, 0), copy=False)
    except TypeError:
        # Before DLPack 1 all memory could be written. NumPy says that none can.
        view = np.from_dlpack(producer)
        described = view.__array_interface__ | {"data": (view.ctypes.data, False)}
        return np.asarray(SimpleNamespace(__array_interface__=described, owner=view))
    return np.from_dlpack(producer)


def as_array(value: Any) -> Array | None:
    """Views the memory of `value`, if it offers that by a buffer or DLPack."""
    if isinstance(value, np.ndarray):
        refuse_mask(type(value))
        return value
    if isinstance(value, np.generic | type):
        return None
    if hasattr(value, "__dlpack__"):
        return _from_dlpack(value)
    try:
        return np.asarray(memoryview(value))
    except TypeError:
        return None


def _is_field(view: Array) -> bool:
    return isinstance(view.base, np.ndarray) and view.base.dtype.names is not None


def check_addressable(value: Array) -> None:
    """Refuses an array whose elements the processor cannot use as they are."""
    if not value.dtype.isnative:
        raise TypeError(
            f"its dtype {value.dtype.str} is not in this machine's byte order; "
            f"convert it with astype('{value.dtype.name}')"
        )
    # The field of a packed record is copied.
    if not value.flags.aligned and not _is_field(value):
        raise ValueError(
            f"its data is not aligned for {value.dtype}; pass a copy() of it"
        )


def blame(error: Exception, name: str) -> Exception:
    """Returns `error` with the name of the argument that caused it."""
    builtin = next(cls for cls in type(error).__mro__ if cls.__module__ == "builtins")
    blamed: Exception = builtin(f"{name}: {error}")
    return blamed


def _accepts(slot: Slot, dtype: np.dtype[Any]) -> bool:
    return dtype.name in (slot.dtype, "u" * slot.is_signless + slot.dtype)


def _check_scalar(slot: Slot, value: Any) -> np.generic:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, np.generic):
        if _accepts(slot, value.dtype):
            return value
        if value.dtype.kind in "biufc" or "float" in value.dtype.name:
            value = value.item()
    dtype = np.dtype(slot.dtype)
    families = dict.fromkeys("biu", numbers.Integral) | {"c": numbers.Complex}
    family = families.get(dtype.kind, numbers.Real)
    if not issubclass(type(value), family):
        raise TypeError(f"expected {slot.type}, not {type(value).__name__}")
    if dtype.kind in "biu":
        limits = None if dtype.kind == "b" else np.iinfo(dtype)
        low, high = (limits.min, limits.max) if limits else (0, 1)
        if not low <= int(value) <= high:
            raise OverflowError(
                f"{value} is outside the range of {slot.type}, {low} to {high}"
            )
    scalar: np.generic = dtype.type(value)
    return scalar


def _check_array(slot: Slot, value: Any) -> Array:
    if slot.is_tensor and slot.shape == [] and np.isscalar(value):
        value = np.array(_check_scalar(slot, value))
    view = as_array(value)
    if view is None:
        raise TypeError(
            f"expected an array for {slot.type}, not {type(value).__name__}"
        )
    if not _accepts(slot, view.dtype):
        raise TypeError(
            f"expected the dtype {slot.dtype} for {slot.type}, not {view.dtype}"
        )
    check_addressable(view)
    if slot.shape is not None:
        if view.ndim != len(slot.shape):
            raise TypeError(
                f"expected rank {len(slot.shape)} for {slot.type}, not rank {view.ndim}"
            )
        sizes = zip(slot.shape, view.shape, strict=True)
        if any(wanted not in (None, size) for wanted, size in sizes):
            raise ValueError(f"the shape {view.shape} does not fit {slot.type}")
    if slot.is_written and not slot.is_tensor and not view.flags.writeable:
        raise ValueError("the array is read-only, but may be written to")
    return view


def _has_layout(slot: Slot, view: Array) -> bool:
    if not view.flags.aligned:
        return False
    if slot.is_tensor or slot.strides is None:
        return view.flags.c_contiguous
    wanted = slot.strides or [None] * view.ndim
    return view.size == 0 or all(
        size == 1
        or (
            stride % view.itemsize == 0
            if each is None
            else stride == each * view.itemsize
        )
        for size, stride, each in zip(view.shape, view.strides, wanted, strict=True)
    )


def _copy(slot: Slot, view: Array) -> Array:
    """Returns a copy of `view` that has the layout of `slot`."""
    if not slot.strides or view.size == 0:
        return np.array(view, order="C")
    wanted = slot.strides
    # Each axis must step over all those before it. Dynamic ones go last.
    axes = sorted(
        range(view.ndim),
        key=lambda axis: (wanted[axis] is None, abs(wanted[axis] or 0), -axis),
    )
    strides, first, length = [0] * view.ndim, 0, 1
    for axis in axes:
        stride = length if (static := wanted[axis]) is None else static
        if abs(stride) < length and view.shape[axis] > 1:
            raise ValueError(
                f"with the shape {view.shape}, elements of {slot.type} would overlap"
            )
        span = stride * (view.shape[axis] - 1)
        strides[axis] = stride * view.itemsize
        first -= min(span, 0)
        length += abs(span)
    memory = np.empty(length, view.dtype)
    copy = np.ndarray(view.shape, view.dtype, memory, first * view.itemsize, strides)
    copy[...] = view
    return copy


def _is_same_view(lhs: Array, rhs: Array) -> bool:
    return lhs.__array_interface__ == rhs.__array_interface__


def _place(slots: Sequence[Slot], values: Sequence[Any], index: int) -> Array | None:
    """Returns a copy of an array argument, if it needs one."""
    slot, view = slots[index], values[index]
    others = [
        (other, value)
        for number, (other, value) in enumerate(zip(slots, values, strict=True))
        if number != index and other.is_array and not other.is_tensor
    ]
    if slot.is_tensor:
        may_change = slot.is_written or any(
            other.is_written and np.may_share_memory(view, value)
            for other, value in others
        )
        return _copy(slot, view) if may_change or not _has_layout(slot, view) else None
    if _has_layout(slot, view):
        return None
    for other, value in others:
        is_twin = other.strides == slot.strides and _is_same_view(view, value)
        if (
            (slot.is_written or other.is_written)
            and not is_twin
            and np.shares_memory(view, value)
        ):
            raise ValueError(
                f"it must be copied to get the layout of {slot.type}, but overlaps "
                "another argument, and one of them may be written to"
            )
    return _copy(slot, view)


def call(
    entry: _runtime.Entry,
    slots: Sequence[Slot],
    arguments: Sequence[object],
    names: Sequence[str],
    leftovers: _runtime.Leftovers | None = None,
) -> Any:
    """Calls `entry` with what the `arguments` for its `slots` can be made into."""
    __tracebackhide__ = True
    values: list[Any] = []
    copies: dict[int, Array] = {}
    index = 0
    try:
        for index, slot in enumerate(slots):
            check = _check_array if slot.is_array else _check_scalar
            values.append(check(slot, arguments[index]))
        for index, slot in enumerate(slots):
            if slot.is_array and (copy := _place(slots, values, index)) is not None:
                twins = (
                    copies[other]
                    for other in copies
                    if not (slot.is_tensor or slots[other].is_tensor)
                    and slots[other].strides == slot.strides
                    and _is_same_view(values[other], values[index])
                )
                copies[index] = next(twins, copy)
    except REFUSALS as error:
        raise blame(error, names[index]) from None

    stand_ins = {i: copy for i, copy in copies.items() if not slots[i].is_tensor}
    try:
        result = entry.call(
            tuple(copies.get(index, value) for index, value in enumerate(values)),
            leftovers,
        )
    finally:
        # What a failing call wrote is seen, just as it is without a copy.
        for index, copy in stand_ins.items():
            if slots[index].is_written:
                values[index][...] = copy
    originals = {id(copy): values[index] for index, copy in stand_ins.items()}
    return _restore(result, originals) if originals else result


def _restore(result: Any, originals: dict[int, Array]) -> Any:
    """Puts arguments in the place of their copies."""
    if not isinstance(result, tuple):
        return originals.get(id(result), result)
    return rebuild(result, [_restore(item, originals) for item in result])


def rebuild(original: Any, items: list[Any]) -> Any:
    """Returns a tuple of `items`, of the class of `original`."""
    return tuple.__new__(type(original), items)
