"""Gives each value a type, and each call a plan."""
