"""Calls tpal.ir at random. Any exception is fine; the process must survive.

Usage: fuzz_ir.py SEED ROUNDS
"""

import contextlib
import random
import sys
from collections import Counter
from pathlib import Path

from tpal import ir
from tpal.ir import _native

DIALECTS = ["arith", "cf", "func", "linalg", "math", "memref", "scf", "tensor", "tpal"]
DIALECTS += ["affine", "builtin", "complex", "llvm", "vector"]
OPS = [
    (f"{dialect}.{name}", attributes)
    for dialect in DIALECTS
    for name, attributes in _native.list_operations(dialect).items()
]
TYPES = [ir.i1, ir.i64, ir.index, ir.f32, ir.f64] + [
    ir.Type(text)
    for text in [
        *("i0", "none", "complex<f32>", "vector<4xf32>", "() -> ()", "!llvm.ptr"),
        *("memref<?xf32>", "memref<2x2xf64>", "memref<*xf32>", "memref<f32>"),
        *("tensor<?xf32>", "tensor<2x2xf64>", "tensor<*xi64>", "!tpal.join_record"),
    ]
]
ATTRIBUTES = [0, -1, 2.5, "f", [], [0, 1], ir.UNIT, ir.symbol("f"), *TYPES[::4]]
ATTRIBUTES += [ir.dense_array([]), ir.dense_array([1, ir.DYNAMIC])]
ATTRIBUTES += [ir.dense_array([9, -1], ir.i32), ir.Attribute("affine_map<(i)->(i)>")]
PIPELINES = ["canonicalize", "cse,inline", "tpal-pipeline", "convert-to-llvm"]
EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.mlir"))


class Fuzzer:
    """Keeps every handle that it has seen, of two modules, and mixes them."""

    def __init__(self, rng):
        self.rng, self.pick = rng, rng.choice
        self.modules = [ir.Module(), ir.Module.parse(self.pick(EXAMPLES))]
        self.values, self.blocks, self.ops = [], [], []
        rng.shuffle(self.modules)
        self.note(self.modules[0].operation)
        with self.modules[0], ir.func.define("f", TYPES) as arguments:
            self.values += arguments
        self.note(self.modules[0].body.operations[-1])
        self.blocks.append(self.modules[1].body)

    def note(self, op):
        self.ops.append(op)
        self.values += op.results
        for block in (block for region in op.regions for block in region):
            self.blocks.append(block)
            self.values += block.arguments
            for inner in block.operations:
                self.note(inner)

    def some(self, items, most=3):
        return self.rng.choices(items, k=self.rng.randint(0, most))

    def create(self):
        name, keys = self.pick(OPS)
        operands = [
            self.pick([v, v, self.some(self.values)]) for v in self.some(self.values, 4)
        ]
        results = self.pick([None, self.some(TYPES, 2)])
        attributes = {k: self.pick(ATTRIBUTES) for k in keys if self.rng.random() < 0.2}
        regions = [
            self.pick([[], self.region(), self.blocks[-2:]])
            for _ in range(self.pick([0, 0, 0, 1, 2]))
        ]
        successors = self.some(self.blocks, self.pick([0, 0, 0, 2]))
        op = ir.create(name, operands, results, attributes, regions, successors)
        self.note(op)
        # Mostly keep the module valid, so that the verifier gets to the next op.
        try:
            self.modules[0].verify()
        except ir.Error:
            if self.rng.random() < 0.98:
                op.erase()

    def region(self):
        with ir.region(*self.some(TYPES)) as block:
            self.blocks.append(block)
            self.values += block.arguments
        return block

    def named_linalg(self):
        function = getattr(ir.linalg, self.pick(dir(ir.linalg)))
        with self.inside(self.region()):
            function(self.some(self.values, 2), self.some(self.values, 1))

    def edit(self):
        op, block = self.pick(self.ops), self.pick(self.blocks)
        key = self.pick([*op.attributes, "x", "tpal.descriptor", ""])
        self.pick(
            [
                op.erase,
                lambda: op.set_attribute(key, ir.attribute(self.pick(ATTRIBUTES))),
                lambda: op.attach(self.rng.randrange(2), block),
                lambda: self.values.append(block.add_argument(self.pick(TYPES))),
            ]
        )()

    def use(self):
        module = self.modules[0]
        str(module)
        module.run(self.pick(PIPELINES))

    def corrupt(self):
        module = self.modules[1]
        source = bytearray(self.pick([module.bytecode(), str(module).encode()]))
        for _ in range(self.rng.randint(1, 3)):
            source[self.rng.randrange(len(source))] = self.pick(source)
        str(ir.Module.parse(bytes(source)))

    def inside(self, block):
        return ir.inside(block, at_start=self.rng.random() < 0.9)

    def step(self, outcomes):
        steps = [self.create, self.named_linalg, self.edit, self.use, self.corrupt]
        (step,) = self.rng.choices(steps, [80, 8, 2, 2, 4])
        point = self.pick(
            [self.inside(self.pick(self.blocks)), ir.before(self.pick(self.ops))]
        )
        outcomes["tried"] += 1
        with contextlib.suppress(ir.Error, TypeError, IndexError, MemoryError), point:
            step()
            outcomes["succeeded"] += 1


if __name__ == "__main__":
    seed, rounds = map(int, sys.argv[1:])
    rng, outcomes = random.Random(seed), Counter()
    for _ in range(rounds):
        fuzzer = Fuzzer(rng)
        for _ in range(100):
            fuzzer.step(outcomes)
    print(outcomes["succeeded"], outcomes["tried"])
