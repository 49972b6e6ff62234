"""The functions that count threads and name them."""

from __future__ import annotations

from tpal._settings import get_num_threads, get_thread_id
from tpal.frontend.emit.counting import count_threads
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import THREAD, Fixed, Primitive
from tpal.library.define import Choice, intrinsic
from tpal.types import INT

intrinsic(get_num_threads)(lambda site: Primitive(INT, count_threads))


@intrinsic(get_thread_id)
def _get_thread_id(site: Site) -> Choice:
    site.use(Fixed(INT, (THREAD,)))
    return Primitive(INT, lambda emitter: emitter.maximum(emitter.arrays[THREAD], 0))
