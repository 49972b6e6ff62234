"""Tools for working on TPAL."""
