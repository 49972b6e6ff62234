"""`tpal.jit`, and the object that it returns."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar, overload

import numpy as np

from tpal import _arguments, _dependencies, _program, _runtime, _source, _types
from tpal._program import Options, PointForm
from tpal._specialization import Request, Specialization, specialize
from tpal.errors import KernelError

P = ParamSpec("P")
R = TypeVar("R")

#: A function that is made anew for each call would otherwise pile them up.
_MAX_SPECIALIZATIONS = 256


def _convert(value: Any) -> Any:
    """Returns `value` itself, unless kernels take it only as something else."""
    if isinstance(value, tuple):
        items = [_convert(item) for item in value]
        is_same = all(new is old for new, old in zip(items, value, strict=True))
        return value if is_same else _arguments.rebuild(value, items)
    if isinstance(value, int):
        if not -(2**63) <= value < 2**64:
            raise OverflowError("the integer does not fit in 64 bits")
        return value if value < 2**63 else np.uint64(value)
    view = _arguments.as_array(value)
    if view is None:
        return value
    _arguments.check_addressable(view)
    return view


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


def _flatten(name: str, value: object) -> Iterator[tuple[str, object]]:
    """Yields the numbers and arrays in `value`, with their names."""
    if isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from _flatten(f"{name}[{index}]", item)
    elif not isinstance(_types.typeof(value), _types.Constant):
        yield name, value


def _overlaps(specialization: Specialization, leaves: Sequence[object]) -> bool:
    """Whether an array that may be written overlaps another."""
    values = zip(specialization.slots, [*leaves, *specialization.arrays], strict=True)
    arrays = [(slot.is_written, value) for slot, value in values if slot.is_array]
    return any(
        (writes or other_writes) and np.may_share_memory(array, other)
        for index, (writes, array) in enumerate(arrays)
        for other_writes, other in arrays[:index]
    )


class Kernel(_runtime.Callable, Generic[P, R]):
    """A function that is compiled for the types of its arguments, when called.

    `mlir`, `llvm`, `asm` and `report` take the arguments of a call, which is not
    made. Without any, they describe the specialisation that was made last.
    """

    __name__: str
    __qualname__: str

    if TYPE_CHECKING:

        def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...

    def __init__(
        self, function: FunctionType, boundscheck: bool, cache: bool, options: Options
    ) -> None:
        functools.update_wrapper(self, function)
        _source.read(function)
        self._function = function
        self._boundscheck = boundscheck
        self._cache = cache
        self._options = options
        self._specializations: dict[object, Specialization] = {}
        self._latest: Request | None = None
        self._parameter_guards: list[_dependencies.Guard] = []
        self._dispatcher = _runtime.Dispatcher()
        super().__init__(self._dispatcher)

    @property
    def py_func(self) -> Callable[P, R]:
        """The function as it was written, which runs as plain Python."""
        return self._function

    @property
    def boundscheck(self) -> bool:
        """Whether an index out of range raises IndexError."""
        return self._boundscheck

    def mlir(self, /, *args: object, **kwargs: object) -> str:
        """Returns the MLIR that the front end makes."""
        return str(self._request_for(args, kwargs).lower().module)

    def llvm(self, /, *args: object, **kwargs: object) -> str:
        """Returns the optimised LLVM IR."""
        request = self._request_for(args, kwargs)
        return request.build(request.lower(), "llvm").listing

    def asm(self, /, *args: object, **kwargs: object) -> str:
        """Returns the assembly."""
        request = self._request_for(args, kwargs)
        return request.build(request.lower(), "asm").listing

    def report(self, /, *args: object, **kwargs: object) -> str:
        """Says what became of each `prange` and `par`, a line for each."""
        return self._specialize(self._request_for(args, kwargs)).report

    def _request_for(
        self, args: tuple[object, ...], kwargs: dict[str, object]
    ) -> Request:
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
        return self._request(self._bind(args, kwargs))

    def _bind(
        self, args: tuple[object, ...], kwargs: dict[str, object]
    ) -> dict[str, object]:
        """Returns the values of the parameters, in the order of `co_varnames`."""
        signature = inspect.signature(self._function, follow_wrapped=False)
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
                _types.typeof(values[name])
            except _arguments.REFUSALS as error:
                raise _arguments.blame(error, self._describe(name)) from None
        return values

    def _describe(self, parameter: str) -> str:
        return f"{self.__name__}() argument {parameter}"

    def _request(self, values: dict[str, object]) -> Request:
        types = tuple(map(_types.typeof, values.values()))
        return Request(self._function, types, self._boundscheck, self._options, True)

    def _specialize(self, request: Request) -> Specialization:
        key = request.types, request.disjoint
        known = self._specializations
        if (found := known.get(key)) and found.refresh():
            return found
        with _program.compiler_lock:
            # Another thread may have compiled it while this one waited.
            if not ((found := known.get(key)) and found.refresh()):
                found = known[key] = specialize(request, self._cache)
                self._latest = request
                if len(known) > _MAX_SPECIALIZATIONS:
                    del known[next(iter(known))]
            return found

    def _call_slowly(self, /, *args: object, **kwargs: object) -> Any:
        __tracebackhide__ = True
        if converted := _convert_all(args, kwargs):
            return self(*converted[0], **converted[1])
        try:
            call = self._prepare(args, kwargs)
        except KernelError as error:
            # It names the user's line. Our frames would bury that.
            raise error.with_traceback(None) from error.__cause__
        return call()

    def _prepare(
        self, args: tuple[object, ...], kwargs: dict[str, object]
    ) -> Callable[[], Any]:
        """Readies a call that the dispatcher could not make, and teaches it to."""
        guards = self._parameter_guards
        if not guards or not all(map(_runtime.holds, guards)):
            guards = _dependencies.guard_parameters(self._function)
            self._dispatcher.reset(self._function)
            self._parameter_guards = guards
        values = self._bind(args, kwargs)
        request = self._request(values)
        named = [leaf for name in values for leaf in _flatten(name, values[name])]
        leaves = [leaf for _, leaf in named]

        chosen = self._specialize(request)
        chosen.teach(self._dispatcher, tuple(values.values()), guards)
        if _overlaps(chosen, leaves):
            chosen = self._specialize(request._replace(disjoint=False))
            chosen.teach(self._dispatcher, tuple(values.values()), guards)
        arrays = chosen.arrays
        names = [self._describe(name) for name, _ in named]
        names += [f"a global or closure array of {self.__name__}()"] * len(arrays)
        return functools.partial(
            _arguments.call, chosen.entry, chosen.slots, [*leaves, *arrays], names
        )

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
        state = functions, self._boundscheck, self._cache, self._options
        return _create_empty, (), state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        from tpal import _pickling

        Kernel.__init__(self, _pickling.unpack(state[0]), *state[1:])


def _create_empty() -> Kernel[..., Any]:
    return Kernel.__new__(Kernel)


@overload
def jit(
    function: Callable[P, R],
    /,
    *,
    boundscheck: bool = ...,
    cache: bool = ...,
    serial: bool = ...,
    prppt: PointForm = ...,
    max_strip: int = ...,
) -> Kernel[P, R]: ...


@overload
def jit(
    *,
    boundscheck: bool = ...,
    cache: bool = ...,
    serial: bool = ...,
    prppt: PointForm = ...,
    max_strip: int = ...,
) -> Callable[[Callable[P, R]], Kernel[P, R]]: ...


def jit(
    function: object = None,
    /,
    *,
    boundscheck: bool = False,
    cache: bool = True,
    serial: bool = False,
    prppt: PointForm = "poll",
    max_strip: int = 0,
) -> object:
    """Makes a kernel of a function. Use it as `@jit` or as `@jit(options)`.

    Args:
        boundscheck: Whether an index out of range raises IndexError.
        cache: Whether to use the disk cache.
        serial: Whether to compile the serial elision instead.
        prppt: The form of a promotion point. "rollforward" uses a signal.
        max_strip: The most iterations between two points, so that tests can
            split small loops; 0 for no limit.

    The last four are those of the kernel that Python calls, and hold for its callees.
    """
    options = Options(serial, prppt, max_strip).checked()

    def decorate(function: object) -> Kernel[..., Any]:
        if isinstance(function, Kernel):
            function = function.py_func
        if not isinstance(function, FunctionType):
            raise TypeError(
                f"tpal.jit takes a Python function, not {type(function).__name__}; "
                "types come from the arguments of each call"
            )
        return Kernel(function, bool(boundscheck), bool(cache), options)

    return decorate if function is None else decorate(function)
