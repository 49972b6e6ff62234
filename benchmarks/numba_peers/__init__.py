"""The programs that are made of loops, in Numba. Each runs as a module."""
