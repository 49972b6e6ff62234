"""The object that `tpal.jit` returns."""

from __future__ import annotations

import enum
import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

import numpy as np

from tpal import _arguments, _bundles, _program, _runtime, _simulation, _source
from tpal._guests import Visit
from tpal._lowered import Request
from tpal._program import Options
from tpal._specialization import Listing, Specialization, specialize
from tpal._traits import Traits
from tpal.errors import KernelError
from tpal.types import Constant
from tpal.types.objects import (
    Buffer,
    CopyingBuffer,
    Guest,
    Parts,
    get_container_class,
    get_stream_class,
    invite,
    is_number,
    typeof,
)

P = ParamSpec("P")
R = TypeVar("R")


def _convert(value: Any) -> Any:
    """Returns `value` itself, unless kernels take it only as something else."""
    if isinstance(value, Parts):
        return value
    if get_container_class(value):
        return invite(value)
    if isinstance(value, tuple):
        items = [_convert(item) for item in value]
        is_same = all(new is old for new, old in zip(items, value, strict=True))
        return value if is_same else _arguments.rebuild(value, items)
    if isinstance(value, int) and not -(2**63) <= value < 2**63 * (
        1 + (type(value) is int)
    ):
        raise OverflowError("the integer does not fit in 64 bits")
    view = _arguments.as_array(value)
    if parts := _bundles.split(value if view is None else view):
        return parts
    if view is None:
        return value
    _arguments.check_addressable(view)
    if view is value or hasattr(value, "__dlpack__"):
        return view
    is_copying = type(value).__name__ in ("array", "bytearray", "mmap")
    return view.view(
        CopyingBuffer if is_copying or hasattr(value, "_length_") else Buffer
    )


def _check(value: object) -> None:
    """Refuses an argument that a kernel could only be compiled anew for."""
    if isinstance(value, Guest):
        return
    for item in value if isinstance(value, tuple) else ():
        _check(item)
    if isinstance(typeof(value), Constant) and not (
        value is None
        or callable(value)
        or isinstance(value, str | np.dtype | enum.Enum)
    ):
        raise TypeError(
            f"kernels do not support values of type {type(value).__name__}; "
            "use numbers, NumPy arrays, and tuples, lists, dicts and sets of them"
        )


def _convert_all(
    args: tuple[object, ...], kwargs: dict[str, object]
) -> tuple[Any, Any] | None:
    """Returns the arguments, if converting them changes any and refuses none."""
    given = args, tuple(kwargs.values())
    try:
        converted = _convert(given)
    except _arguments.REFUSALS:
        return None
    if converted is given:
        return None
    return converted[0], dict(zip(kwargs, converted[1], strict=True))


def _name_leaves(name: str, value: object) -> Iterator[str]:
    """Yields a name for each number and array in `value`."""
    if isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from _name_leaves(f"{name}[{index}]", item)
    elif (
        is_number(value)
        or isinstance(value, np.ndarray | Guest)
        or get_stream_class(value)
    ):
        yield name


def _get_signature(function: FunctionType) -> inspect.Signature:
    """Annotations are not evaluated, as they may name what is not imported."""
    plain = FunctionType(
        function.__code__, {}, None, function.__defaults__, function.__closure__
    )
    plain.__kwdefaults__ = function.__kwdefaults__
    return inspect.signature(plain)


class Kernel(_runtime.Callable, Generic[P, R]):
    """A function that is compiled for the types of its arguments, when called.

    `typed`, `mlir`, `llvm`, `asm` and `report` take the arguments of a call, which
    is not made. Without any, they describe the specialisation that was made last.
    """

    __name__: str
    __qualname__: str

    if TYPE_CHECKING:

        def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...

    def __init__(
        self,
        function: FunctionType,
        boundscheck: bool | None,
        cache: bool,
        options: Options,
        traits: Traits = Traits(),  # noqa: B008
    ) -> None:
        functools.update_wrapper(self, function)
        _source.read(function)
        self._function = function
        self._boundscheck = boundscheck
        self._traits = traits
        #: Stands for those two in a trace.
        self._style = repr((boundscheck, *traits))
        self._cache = cache
        self._options = options
        self._latest: Specialization | None = None
        self._dispatcher = _runtime.Dispatcher(function)
        super().__init__(self._dispatcher, options.metered)

    @property
    def py_func(self) -> Callable[P, R]:
        """The function as it was written, which runs as plain Python."""
        return self._function

    @property
    def boundscheck(self) -> bool:
        """Whether an index out of range raises IndexError."""
        return self._boundscheck is not False

    def typed(self, /, *args: object, **kwargs: object) -> str:
        """Returns the front end's IR, with the type of each value."""
        return self._list("typed", args, kwargs)

    def mlir(self, /, *args: object, **kwargs: object) -> str:
        """Returns the MLIR, once it is fused and its loops are proved parallel."""
        return self._list("mlir", args, kwargs)

    def llvm(self, /, *args: object, **kwargs: object) -> str:
        """Returns the optimised LLVM IR."""
        return self._list("llvm", args, kwargs)

    def asm(self, /, *args: object, **kwargs: object) -> str:
        """Returns the assembly."""
        return self._list("asm", args, kwargs)

    def report(self, /, *args: object, **kwargs: object) -> str:
        """Says what became of each `prange` and `par`, a line for each."""
        return self._describe_call(args, kwargs).report

    def _list(
        self, what: Listing, args: tuple[object, ...], kwargs: dict[str, object]
    ) -> str:
        return self._describe_call(args, kwargs).list(what)

    def _describe_call(
        self, args: tuple[object, ...], kwargs: dict[str, object]
    ) -> Specialization:
        if not args and not kwargs:
            if self._latest:
                return self._latest
            try:
                self._bind(args, kwargs)
            except TypeError:
                raise TypeError(
                    f"{self.__name__} has no types yet; call it first, or pass the "
                    "arguments of a call here"
                ) from None
        return self._specialize(tuple(self._bind(args, kwargs).values()), True)[0]

    def _bind(
        self, args: tuple[object, ...], kwargs: dict[str, object]
    ) -> dict[str, object]:
        """Returns the values of the parameters, in the order of `co_varnames`."""
        signature = _get_signature(self._function)
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{self.__name__}(): {error}") from None
        bound.apply_defaults()
        values = {}
        for name in self._function.__code__.co_varnames[: len(bound.arguments)]:
            # The front end refuses this parameter, at its place in the source.
            if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
                continue
            try:
                values[name] = _convert(bound.arguments[name])
                _check(values[name])
            except _arguments.REFUSALS as error:
                raise _arguments.blame(error, self._describe(name)) from None
        return values

    def _describe(self, parameter: str) -> str:
        return f"{self.__name__}() argument {parameter}"

    def _specialize(
        self, values: tuple[object, ...], disjoint: bool
    ) -> tuple[Specialization, list[object]]:
        """Returns the code for a call, and what to pass to it."""

        def find() -> tuple[Specialization, list[object]] | None:
            found = self._dispatcher.find(values)
            return next((x for x in found if x[0].request.disjoint == disjoint), None)

        if found := find():
            return found
        with _program.compiler_lock:
            # Another thread may have compiled it while this one waited.
            if found := find():
                return found
            request = Request(self._boundscheck, self._options, self._traits, disjoint)
            self._latest, trace = specialize(
                self._function, values, request, self._cache
            )
            self._note_compilation(values)
            self._dispatcher.add(trace, self._latest.entry, self._latest)
            return self._latest, [trace.objects[at] for at in trace.leaves]

    def _note_compilation(self, values: tuple[object, ...]) -> None:
        """For a subclass."""

    @functools.cached_property
    def _metered(self) -> Kernel[..., Any]:
        """The copy that simulations run."""
        options = self._options._replace(metered=True)
        return Kernel(
            self._function, self._boundscheck, self._cache, options, self._traits
        )

    def _call_slowly(self, /, *args: object, **kwargs: object) -> Any:
        __tracebackhide__ = True
        if _simulation.is_running() and not self._options.metered:
            return self._metered(*args, **kwargs)
        if converted := _convert_all(args, kwargs):
            return self(*converted[0], **converted[1])
        with ExitStack() as stack:
            try:
                call = self._prepare(args, kwargs, stack)
            except KernelError as error:
                # It names the user's line. Our frames would bury that.
                raise error.with_traceback(None) from error.__cause__
            return call()

    def _prepare(
        self, args: tuple[object, ...], kwargs: dict[str, object], stack: ExitStack
    ) -> Callable[[], Any]:
        """Readies a call that the dispatcher could not make, and teaches it to."""
        named = self._bind(args, kwargs)
        values = tuple(named.values())
        chosen, leaves = self._specialize(values, disjoint=True)
        names = [
            self._describe(x) for each in named.items() for x in _name_leaves(*each)
        ]
        names += [f"a global or closure array of {self.__name__}()"] * len(leaves)
        visit = Visit(chosen, leaves, names, stack)
        if visit.overlaps:
            chosen, _ = self._specialize(values, disjoint=False)
        return functools.partial(visit.call, chosen)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        """Binds as a function does, which also makes help() and doctest see one."""
        return self if instance is None else MethodType(self, instance)

    def __repr__(self) -> str:
        return f"<tpal.Kernel {self.__module__}.{self.__qualname__}>"

    def __reduce__(self) -> str | tuple[Any, ...]:
        from tpal import _pickling

        if _pickling.is_importable(self):
            return self.__qualname__
        # The state comes second, since it may lead back to this kernel.
        functions = _pickling.pack(self._function)
        state = functions, self._boundscheck is True, self._cache, self._options
        return _create_empty, (), (*state, self._boundscheck is False, self._traits)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        from tpal import _pickling

        # Version 1 ends after the options: there, not to check was only the default.
        functions, is_checked, cache, options, *rest = state
        rest += [False, Traits()][len(rest) :]
        is_unchecked, traits = rest
        boundscheck = is_checked if is_checked or is_unchecked else None
        function = _pickling.unpack(functions)
        Kernel.__init__(self, function, boundscheck, cache, options, traits)


def _create_empty() -> Kernel[..., Any]:
    return Kernel.__new__(Kernel)
