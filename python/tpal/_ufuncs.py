"""`tpal.vectorize` and `tpal.guvectorize`."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tpal._jit import decorate
from tpal._kernel import Kernel
from tpal._registry import Composite
from tpal.types import declared
from tpal.types.declared import Signature


def _apply(cls: Any, parts: Any, *operands: Any) -> Any:
    """The library overloads `cls`."""
    return cls(parts, *operands)


def _apply_into(out: Any, cls: Any, parts: Any, *operands: Any) -> None:
    out[...] = cls(parts, *operands)


class Mapped(Composite):
    """What applies a kernel to each part of some arrays."""

    __name__: str
    __call__: Callable[..., Any]

    def __init__(self, function: Any, is_numba: bool, options: dict[str, Any]) -> None:
        functools.update_wrapper(
            self, getattr(function, "py_func", function), updated=()
        )
        self._target = options.pop("target", "cpu")
        if self._target not in ("cpu", "parallel"):
            raise ValueError(
                f"target must be 'cpu' or 'parallel', not {self._target!r}"
            )
        options = {"error_model": "numpy"} | options if is_numba else options
        self._kernel: Kernel[..., Any] = decorate(Kernel, is_numba, function, **options)

    @functools.cached_property
    def _drivers(self) -> list[Kernel[..., Any]]:
        own = self._kernel
        drivers: list[Any] = [_apply, _apply_into]
        return [Kernel(x, None, own._cache, own._options) for x in drivers]

    def _run(
        self, parts: Sequence[object], operands: Sequence[object], out: object = None
    ) -> Any:
        if out is None:
            return self._drivers[0](type(self), parts, *operands)
        self._drivers[1](out, type(self), parts, *operands)
        return out

    def __getstate__(self) -> dict[str, Any]:
        return {
            key: x
            for key, x in vars(self).items()
            if key not in ("_drivers", "__wrapped__")
        }

    def __repr__(self) -> str:
        return f"<tpal.{type(self).__name__} {self.__name__}>"


def _as_operand(value: Any) -> Any:
    return (
        value
        if isinstance(value, int | float | complex | np.generic)
        else np.asarray(value)
    )


def get_dtype(type: Any) -> np.dtype[Any]:
    element: Any = type.dtype if isinstance(type, declared.Array) else type
    dtype: np.dtype[Any] = np.dtype(element.dtype)
    return dtype


def choose_loop(
    loops: Sequence[Sequence[Any]], operands: Sequence[Any], name: str
) -> Any:
    """Returns the first of `loops` that takes `operands`: dtypes, or classes."""
    kinds = [np.dtype(each).kind for each in operands if not isinstance(each, type)]
    top = max(map("buifc".find, kinds), default=-1)

    def fits(given: Any, wanted: np.dtype[Any]) -> bool:
        is_weak = isinstance(given, type) and "buifc".find(
            np.dtype(given).kind
        ) <= top + (top == 1)
        return bool(
            np.result_type(given(0), wanted) == wanted
            if is_weak
            else np.can_cast(given, wanted)
        )

    for loop in loops:
        if all(map(fits, operands, loop)):
            return loop
    given = ", ".join(np.dtype(each).name for each in operands)
    raise TypeError(f"ufunc {name!r} has no signature that takes {given}")


def _get_kind(operand: Any) -> Any:
    return operand.dtype if hasattr(operand, "dtype") else type(operand)


class UFunc(Mapped):
    """A function of numbers, which is broadcast over arrays."""

    nout = 1

    def __init__(
        self,
        function: Any,
        signatures: Sequence[Signature],
        is_numba: bool,
        options: dict[str, Any],
    ) -> None:
        identity = options.pop("identity", None)
        self.identity = None if identity == "reorderable" else identity
        super().__init__(function, is_numba, options)
        self.nin = self._kernel.py_func.__code__.co_argcount
        self.nargs = self.nin + 1
        #: As NumPy writes them, such as "dd->d". A result that is inferred is left out.
        self.types = [
            "".join(get_dtype(x).char for x in each.args)
            + "->"
            + (get_dtype(each.return_type).char if each.return_type else "")
            for each in signatures
        ]
        self._parts = self._kernel, " ".join(self.types)

    def __call__(self, *operands: Any, out: Any = None, dtype: Any = None) -> Any:
        if len(operands) == self.nargs and out is None:
            *inputs, out = operands
            operands = tuple(inputs)
        if len(operands) != self.nin:
            raise TypeError(
                f"{self.__name__}() takes {self.nin} operands, not {len(operands)}"
            )
        given = [
            _as_operand(x) if dtype is None else np.asarray(x, dtype) for x in operands
        ]
        result = self._run(
            self._parts, given, out[0] if isinstance(out, tuple) else out
        )
        return result if dtype is None else result.astype(dtype, copy=False)

    def outer(self, a: Any, b: Any, /) -> Any:
        return self(np.asarray(a)[(..., *(None,) * np.ndim(b))], np.asarray(b))

    def accumulate(self, array: Any, axis: int = 0) -> Any:
        rows = np.moveaxis(np.asarray(array), axis, 0)
        result = rows.astype(self(rows[:0], rows[:0]).dtype)
        _accumulating(self, result)
        return np.moveaxis(result, 0, axis)

    def reduce(self, array: Any, axis: int | None = 0, initial: Any = None) -> Any:
        rows = (
            np.ravel(array) if axis is None else np.moveaxis(np.asarray(array), axis, 0)
        )
        start = self.identity if initial is None and not len(rows) else initial
        if start is not None:
            rows = np.concatenate(
                [np.full((1, *rows.shape[1:]), start, rows.dtype), rows]
            )
        if not len(rows):
            raise ValueError(
                f"zero-size array to reduction operation {self.__name__} "
                "which has no identity"
            )
        return self.accumulate(rows)[-1].copy()


def _accumulate(function: Any, rows: Any) -> None:
    for at in range(1, len(rows)):
        rows[at] = function(rows[at - 1], rows[at])


_accumulating = decorate(Kernel, False, _accumulate)


def _parse_layout(layout: str) -> tuple[list[list[str]], int]:
    """Returns the names of each operand's dimensions, and how many are inputs."""
    text, group = "".join(layout.split()), r"\((?:\w+(?:,\w+)*,?)?\)"
    if not re.fullmatch(rf"{group}(,{group})*(->({group}(,{group})*)?)?", text):
        raise ValueError(
            f"cannot read the layout {layout!r}; write it like '(m,n),(n)->(m)'"
        )
    cores = [re.findall(r"\w+", each) for each in re.findall(group, text)]
    return cores, text.partition("->")[0].count("(")


class GUFunc(Mapped):
    """A function of the last axes of arrays, which writes to its last operands."""

    def __init__(
        self,
        function: Any,
        signatures: Sequence[Signature],
        layout: str,
        is_numba: bool,
        options: dict[str, Any],
    ) -> None:
        for name in "identity", "writable_args":
            options.pop(name, None)
        super().__init__(function, is_numba, options)
        self.signature = layout
        self._cores, self.nin = _parse_layout(layout)
        self.nargs = len(self._cores)
        self.nout = self.nargs - self.nin
        if any(len(each.args) != self.nargs for each in signatures):
            raise TypeError(
                f"the layout {layout!r} needs {self.nargs} types in a signature"
            )
        self._loops = [tuple(map(get_dtype, each.args)) for each in signatures]
        # An output with no dimensions, or an input that is declared so, is a vector.
        is_vector = [
            at >= self.nin
            or bool(signatures and isinstance(signatures[0].args[at], declared.Array))
            for at in range(self.nargs)
        ]
        ranks = (
            str(len(x) or "v" * own or 0)
            for x, own in zip(self._cores, is_vector, strict=True)
        )
        self._parts = self._kernel, " ".join(ranks), self._target, str(self.nin)

    def _list_axes(
        self, axis: int | None, axes: Sequence[Any] | None
    ) -> list[tuple[int, ...]]:
        last = [tuple(range(-len(each), 0)) for each in self._cores]
        if axis is not None:
            if (
                len({name for each in self._cores for name in each}) > 1
                or max(map(len, last)) > 1
            ):
                raise TypeError(
                    "axis can only be used with a single shared core dimension"
                )
            return [(axis,) * len(each) for each in last]
        given = [x if isinstance(x, tuple) else (x,) for x in axes or ()]
        own = [*given, *last[len(given) :]]
        if [*map(len, own)] != [*map(len, last)]:
            raise ValueError(
                f"axes must have an entry for each operand of {self.signature!r}"
            )
        return own

    def _measure(self, arrays: Sequence[Any]) -> tuple[tuple[int, ...], dict[str, int]]:
        """Returns the shape of the loops, and the sizes of the named dimensions."""
        sizes: dict[str, int] = {
            name: int(name) for x in self._cores for name in x if name.isdigit()
        }
        loops = []
        for number, (array, core) in enumerate(zip(arrays, self._cores, strict=True)):
            if array is None:
                continue
            loops.append(array.shape[: array.ndim - len(core)])
            for name, size in zip(core, array.shape[len(loops[-1]) :], strict=True):
                if sizes.setdefault(name, size) != size:
                    raise ValueError(
                        f"operand {number} has the size {size} for the dimension "
                        f"{name} of {self.signature!r}, not {sizes[name]}"
                    )
        return np.broadcast_shapes(*loops), sizes

    def __call__(
        self,
        *operands: Any,
        out: Any = None,
        axis: int | None = None,
        axes: Sequence[Any] | None = None,
    ) -> Any:
        given = [
            *operands,
            *(out if isinstance(out, tuple) else () if out is None else [out]),
        ]
        if not self.nin <= len(given) <= self.nargs:
            raise TypeError(
                f"{self.__name__}() takes {self.nin} to {self.nargs} operands"
            )
        inputs = [*map(_as_operand, given[: self.nin])]
        outputs = [*given, *[None] * self.nargs][self.nin : self.nargs]
        if self._loops:
            dtypes = choose_loop(self._loops, [*map(_get_kind, inputs)], self.__name__)
        else:
            dtypes = [
                np.result_type(*inputs) if x is None else np.asarray(x).dtype
                for x in (*inputs, *outputs)
            ]

        places = self._list_axes(axis, axes)
        last = [tuple(range(-len(each), 0)) for each in places]
        arrays = [
            None if x is None else np.asarray(x, own)
            for x, own in zip((*inputs, *outputs), dtypes, strict=True)
        ]
        for at, array in enumerate(arrays):
            if array is not None and array.ndim < len(last[at]):
                raise ValueError(
                    f"operand {at} has too few dimensions for {self.signature!r}"
                )
            if array is not None and places[at] != last[at]:
                arrays[at] = np.moveaxis(array, places[at], last[at])
        loops, sizes = self._measure(arrays)
        for at in range(self.nin, self.nargs):
            if missing := set(self._cores[at]) - set(sizes):
                raise ValueError(
                    f"only an output can give the size of {min(missing)}; pass one"
                )
            shape = *loops, *map(sizes.__getitem__, self._cores[at])
            if (array := arrays[at]) is None:
                arrays[at] = np.empty(shape, dtypes[at])
            elif array.shape != shape:
                raise ValueError(
                    f"output {at - self.nin} has the shape {array.shape}, not {shape}"
                )
        self._run(self._parts, arrays)

        results = []
        for at, output in enumerate(outputs, self.nin):
            written: Any = arrays[at]
            written = (
                written
                if places[at] == last[at]
                else np.moveaxis(written, last[at], places[at])
            )
            if output is not None and output.dtype != written.dtype:
                np.copyto(output, written)
            results.append(written[()] if output is None else output)
        return results[0] if len(results) == 1 else tuple(results) or None


def make_ufunc(is_numba: bool, first: Any, options: dict[str, Any]) -> Any:
    if callable(first):
        return UFunc(first, (), is_numba, options)
    signatures = declared.read_signatures(
        [*first]
        if isinstance(first, tuple) and all(isinstance(x, str) for x in first)
        else first
    )
    return lambda function: UFunc(function, signatures, is_numba, {**options})


def make_gufunc(
    is_numba: bool, given: Sequence[Any], options: dict[str, Any]
) -> Callable[[Any], GUFunc]:
    if not 1 <= len(given) <= 2 or not isinstance(given[-1], str):
        raise TypeError(
            "guvectorize takes a layout such as '(n)->(n)', after any signatures"
        )
    signatures = declared.read_signatures(given[0] if given[1:] else None)
    return lambda function: GUFunc(
        function, signatures, given[-1], is_numba, {**options}
    )


def vectorize(function: Any = None, /, **options: Any) -> Any:
    """Makes a ufunc of a function of numbers. It broadcasts, and runs in parallel.

    Signatures may stand in the function's place, as for `jit`, whose options it has.
    """
    return make_ufunc(False, function, options)


def guvectorize(*signatures_and_layout: Any, **options: Any) -> Callable[[Any], GUFunc]:
    """Makes a ufunc of a function of arrays, whose last parameters are its outputs.

    A layout such as "(n),()->(n)" names the last dimensions of each operand. It is
    broadcast over the others. An output with none is a vector of one element.
    """
    return make_gufunc(False, signatures_and_layout, options)
