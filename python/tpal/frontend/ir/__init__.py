"""A small structured SSA form, in which nearly everything is a call."""
