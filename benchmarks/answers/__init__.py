"""The checksum each program must print, worked out without any compiler.

There is a module for each suite. Each function takes the program's sizes. It
returns None where Python would be too slow, and serial C then gives the answer.
"""
