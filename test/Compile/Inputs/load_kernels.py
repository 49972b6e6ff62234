"""Loads libraries into one process, and calls the function `kernel` of each."""

import ctypes
import sys

libraries = [ctypes.CDLL(path, ctypes.RTLD_GLOBAL) for path in sys.argv[1:]]
for library in libraries:
    library.tpal_reset_counters()
    kernel = library._mlir_ciface_kernel
    kernel.restype = library.tpal_get_counter.restype = ctypes.c_int64
    result = kernel(ctypes.c_int64(300000))
    promotions = library.tpal_get_counter(b"promotions")
    rollforwards = library.tpal_get_counter(b"rollforwards")
    print(f"{result} {promotions=} {rollforwards=}")
