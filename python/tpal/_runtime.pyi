"""The TPAL runtime, without the compiler."""
