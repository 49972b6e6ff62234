"""The native half of `tpal.ir`, under a name that can have a stub of its own."""

from tpal._compiler.ir import *  # noqa: F403
