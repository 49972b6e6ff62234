"""Cutting an array into a list of views."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tpal.library.axes import make_tuple
from tpal.library.define import implements
from tpal.library.machine import is_known, require
from tpal.library.shapes import along, normalize_axis


def _find_cuts(size: Any, sections: Any, is_even: Any) -> Any:
    """Returns where each part starts, and where the last one ends."""
    is_count = bool(np.isscalar(sections))
    if not is_count:
        return (
            (0, *sections, size)
            if is_known(len(sections))
            else [0, *map(int, sections), size]
        )
    count = operator.index(sections)
    if count <= 0:
        raise ValueError("the number of sections must be larger than 0")
    least, longer = divmod(size, count)
    if is_even and longer:
        raise ValueError(f"{size} items cannot be split into {sections} equal parts")
    if is_known(count):
        return make_tuple(lambda k: k * least + min(k, longer), count + 1)
    return [k * least + min(k, longer) for k in range(count + 1)]


def _split(ary: Any, sections: Any, axis: Any, is_even: Any) -> Any:
    array = np.asarray(ary)
    own = normalize_axis(axis, array.ndim)
    cuts = _find_cuts(array.shape[own], sections, is_even)

    def cut(k: Any) -> Any:
        return array[along(own, slice(cuts[k], cuts[k + 1]))]

    if is_known(len(cuts)):
        return [*make_tuple(cut, len(cuts) - 1)]
    return [cut(k) for k in range(len(cuts) - 1)]


implements(np.split)(
    lambda ary, indices_or_sections, axis=0: _split(
        ary, indices_or_sections, axis, True
    )
)
implements(np.array_split)(
    lambda ary, indices_or_sections, axis=0: _split(
        ary, indices_or_sections, axis, False
    )
)
implements(np.hsplit)(
    lambda ary, indices_or_sections: np.split(
        ary, indices_or_sections, int(np.ndim(ary) > 1)
    )
)
implements(np.dsplit)(
    lambda ary, indices_or_sections: np.split(ary, indices_or_sections, 2)
)


@implements(np.vsplit)
def _vsplit(ary: Any, indices_or_sections: Any) -> Any:
    require(np.ndim(ary) > 1, "arrays of two axes or more", "use `np.split`")
    return np.split(ary, indices_or_sections)


@implements(np.trim_zeros)
def _trim_zeros(filt: Any, trim: Any = "fb") -> Any:
    require(isinstance(filt, np.ndarray) and filt.ndim == 1, "arrays of one axis")
    require(
        trim in ("f", "b", "fb", "bf"), 'trimming "f", "b" or "fb"', "pass one of those"
    )
    start, stop = 0, len(filt)
    while "f" in trim and start < stop and not filt[start]:
        start += 1
    while "b" in trim and start < stop and not filt[stop - 1]:
        stop -= 1
    return filt[start:stop]
