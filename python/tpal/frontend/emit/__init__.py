"""Writes typed IR as the text of an MLIR module."""
