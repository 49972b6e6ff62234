"""Checks that a twin is its original, with a jump in place of each site's nop."""

import struct
import sys
from pathlib import Path

NOP = bytes.fromhex("0f1f440000")

text, table = (Path(name).read_bytes() for name in sys.argv[1:])
offset = len(text) // 2
expected = bytearray(text[:offset])
sites = list(struct.iter_unpack("<II", table))
for site, target in sites:
    end = site + len(NOP)
    assert expected[site:end] == NOP
    assert target < offset
    expected[site:end] = struct.pack("<Bi", 0xE9, target - (offset + end))
assert text[offset:] == expected
print(len(sites), "sites")
