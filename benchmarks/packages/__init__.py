"""Other people's packages, unedited, under Numba and under `tpal.numba`."""
