"""Numba's typed containers."""

from tpal._typed import Dict, List

__all__ = ["Dict", "List"]
