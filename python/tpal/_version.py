"""The project's version, which CMake and the wheel's metadata also read."""

__version__ = "0.1.0"
