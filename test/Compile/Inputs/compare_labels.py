"""Reads `nm` output, and checks that every label lies where its twin does."""

import sys

rows = (line.rstrip("\n").split(" ", 2) for line in sys.stdin if line[0] != " ")
offsets = {name: offset for offset, kind, name in rows if kind in "tTW"}
# llvm-mc renumbers the labels that begin with .Ltmp.
twins = [name for name in offsets if name.endswith(".twin") and ".Ltmp" not in name]
for twin in twins:
    if offsets[twin] != offsets[twin.removesuffix(".twin")]:
        sys.exit(f"{twin} has moved")
print(len(twins), "labels")
