"""Numba's errors and warnings."""

from tpal.errors import KernelError, UnsupportedError  # noqa: F401

NumbaError = LoweringError = KernelError
#: Numba raises this for most of what it cannot compile.
TypingError = KernelError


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


NumbaTypeError = NumbaValueError = NumbaNotImplementedError = KernelError
__all__ = [name for name in dir() if name.endswith(("Error", "Warning"))]
