"""Numba's errors and warnings."""

from tpal.errors import KernelError, UnsupportedError  # noqa: F401

NumbaError = LoweringError = KernelError
#: Numba raises this for most of what it cannot compile.
TypingError = KernelError
NumbaTypeError = NumbaValueError = NumbaNotImplementedError = KernelError


class NumbaWarning(Warning):
    pass


class NumbaDeprecationWarning(NumbaWarning, DeprecationWarning):
    pass


class NumbaPendingDeprecationWarning(NumbaWarning, PendingDeprecationWarning):
    pass


class NumbaPerformanceWarning(NumbaWarning):
    pass


class NumbaExperimentalFeatureWarning(NumbaWarning):
    pass


class NumbaTypeSafetyWarning(NumbaWarning):
    pass


__all__ = [name for name in dir() if name.endswith(("Error", "Warning"))]


def __getattr__(name: str) -> type[Exception]:
    """Numba has many more, which packages import so as to catch or filter them."""
    if name.endswith(("Error", "Warning")):
        return KernelError if name.endswith("Error") else NumbaWarning
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
