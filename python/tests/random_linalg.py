"""Random chains of `linalg.generic` ops, with the values that NumPy gives them.

Everything is an integer that wraps, so any order of reduction is exact.
"""

import math
import random
from typing import NamedTuple

import numpy as np

#: Around the sizes of a vector, a register tile, a panel and a group of rows.
SIZES = (0, 1, 1, 2, 3, 4, 5, 8, 15, 16, 17, 33, 64, 70, 130, 257, 600, 5000)
MAX_ITERATIONS = 2_000_000

OPERATORS = {
    "addi": np.add,
    "muli": np.multiply,
    "xori": np.bitwise_xor,
    "maxsi": np.maximum,
    "minsi": np.minimum,
    "subi": np.subtract,
}


class Extent(NamedTuple):
    size: int
    is_static: bool


class Array(NamedTuple):
    name: str
    shape: tuple[Extent, ...]
    #: The ops on memrefs update this in place.
    expected: np.ndarray
    layout: str = ""


class Access(NamedTuple):
    array: Array
    #: For each axis, the loops whose indices are summed.
    axes: list[tuple[int, ...]]


class Program:
    """`text` has a function `f`, which takes `arguments` and gives `results`."""

    def __init__(self, seed):
        self._random, self._data = random.Random(seed), np.random.default_rng(seed)
        self._kind = self._pick("tensor", "tensor", "memref")
        self._dtype = np.dtype(self._pick("i1", "i2", "i4", "i4", "i8"))
        self._element = f"i{8 * self._dtype.itemsize}"
        # Ops of no particular form would seldom be tiled, or fused by rows.
        self._form = self._pick("any", "products", "rows")
        sizes = SIZES if self._form == "any" else SIZES[4:]
        self._extents = [
            Extent(self._pick(*sizes), self._pick(False, True)) for _ in range(4)
        ]
        self._parameters, self._made, self._lines = [], [], []
        self.arguments, self._omitted = [], self._pick(0, 1, 2)
        for _ in range(self._pick(1, 2, 3, 5) + 2 * (self._form == "rows")):
            self._add_op()
        self._finish()

    def _finish(self):
        returned = [each for each in self._made[:-1] if self._chance(0.2)]
        returned = [*returned, self._made[-1]] if self._kind == "tensor" else []
        #: What the arguments hold afterwards.
        self.afterwards = [each.expected for each in self._parameters]
        self.results = [each.expected for each in returned]
        parameters = [f"{each.name}: {self._type(each)}" for each in self._parameters]
        types = ", ".join(map(self._type, returned))
        self.text = "\n".join(
            [
                f"func.func @f({', '.join(parameters)}) -> ({types}) {{",
                f"  %c3 = arith.constant 3 : {self._element}",
                *self._lines,
                f"  return {self._list(returned)}",
                "}",
            ]
        )

    def _pick(self, *choices):
        return self._random.choice(choices)

    def _chance(self, probability):
        return self._random.random() < probability

    def _type(self, array):
        sizes = [f"{size if is_static else '?'}x" for size, is_static in array.shape]
        return f"{self._kind}<{''.join(sizes)}{self._element}{array.layout}>"

    def _list(self, arrays):
        names = ", ".join(each.name for each in arrays)
        return names and f"{names} : {', '.join(map(self._type, arrays))}"

    def _emit(self, text):
        name = f"%v{len(self._lines)}"
        self._lines.append(f"  {name} = {text}")
        return name

    def _new_argument(self, shape):
        sizes = [each.size for each in shape]
        values = self._data.integers(-99, 99, sizes, self._dtype)
        argument, layout = values.copy(), ""
        if self._kind == "memref" and shape and self._chance(0.4):
            argument = np.flip(np.flip(values).copy(order=self._pick("C", "F")))
            layout = f", strided<[{', '.join('?' * len(shape))}], offset: ?>"
        array = Array(f"%a{len(self.arguments)}", tuple(shape), values, layout)
        self.arguments.append(argument)
        self._parameters.append(array)
        return array

    def _new_tensor(self, shape):
        sizes = [
            self._emit(f"arith.constant {size} : index")
            if self._chance(0.2)
            else self._new_size(size)
            for size, is_static in shape
            if not is_static
        ]
        array = Array("", shape, np.full([each.size for each in shape], 3, self._dtype))
        type_ = self._type(array)
        empty = self._emit(f"tensor.empty({', '.join(sizes)}) : {type_}")
        fill = f"linalg.fill ins(%c3 : {self._element}) outs({empty} : {type_})"
        return array._replace(name=self._emit(f"{fill} -> {type_}"))

    def _new_size(self, size):
        array = self._new_argument([Extent(size, False)])
        zero = self._emit("arith.constant 0 : index")
        return self._emit(f"tensor.dim {array.name}, {zero} : {self._type(array)}")

    def _choose_loops(self):
        """Often those of the last result, so that the ops can be fused."""
        loops = list(self._made[-1].shape) if self._made and self._chance(0.7) else []
        added = self._random.choices(self._extents, k=self._pick(0, 1, 2, 3))
        if self._form == "products":
            rank = self._pick(3, 4)
            added = self._random.choices(self._extents, k=rank - len(loops))
        elif self._form == "rows":
            loops, added = [], self._extents[: self._pick(2, 2, 2, 3)]
        for extent in added:
            sizes = [max(each.size, 1) for each in (*loops, extent)]
            if len(loops) < 4 and math.prod(sizes) <= MAX_ITERATIONS:
                loops.append(extent)
        if self._form != "rows" and self._chance(0.2):
            self._random.shuffle(loops)
        return loops or [self._pick(*self._extents)]

    def _choose_axes(self, loops):
        numbers = range(len(loops))
        if self._form == "rows":
            return [(number,) for number in numbers[: self._pick(1, 2, 3)]]
        if self._form == "products":
            self._omitted = (self._omitted + 1) % len(loops)
            numbers = [number for number in numbers if number != self._omitted]
        else:
            numbers = [number for number in numbers if self._chance(0.7)]
        if self._chance(0.25):
            self._random.shuffle(numbers)
        return [(number,) for number in numbers]

    def _reuse(self, loops):
        """Returns an access to an earlier array, if one fits the loops."""
        known = [*self._made[-1:] * 4, *self._made, *self._parameters]
        if not known:
            return None
        array, free, axes = self._pick(*known), list(range(len(loops))), []
        if self._chance(0.2):
            self._random.shuffle(free)
        for extent in array.shape:
            number = next((each for each in free if loops[each] == extent), None)
            if number is None:
                return None
            free.remove(number)
            axes.append((number,))
        return Access(array, axes)

    def _new_input(self, loops, axes):
        def extent(numbers):
            parts = [loops[number] for number in numbers]
            size = sum(each.size - 1 for each in parts) + 1
            return Extent(size, all(each.is_static for each in parts))

        return Access(self._new_argument(list(map(extent, axes))), axes)

    def _choose_operands(self, loops):
        output = self._reuse(loops) if self._chance(0.25) else None
        if not output:
            axes = self._choose_axes(loops)
            shape = tuple(loops[number] for (number,) in axes)
            is_filled = self._kind == "tensor" and self._chance(0.7)
            make = self._new_tensor if is_filled else self._new_argument
            output = Access(make(shape), axes)

        inputs = []
        for _ in range(self._pick(1, 2, 2, 3)):
            access = self._reuse(loops) if self._chance(0.7) else None
            if not access or (self._kind == "memref" and access.array is output.array):
                axes = self._choose_axes(loops)
                # A window, as in a convolution.
                is_empty = any(each.size == 0 for each in loops)
                if len(axes) > 1 and not is_empty and self._chance(0.2):
                    axes[-2:] = [axes[-2] + axes[-1]]
                access = self._new_input(loops, axes)
            inputs.append(access)
        # Some operand must give each loop its size.
        known = {axis for each in (*inputs, output) for axis in each.axes}
        missing = [(n,) for n in range(len(loops)) if (n,) not in known]
        if missing:
            inputs.append(self._new_input(loops, missing))
        return inputs, output

    def _write_term(self, inputs, indices):
        """Returns the name and the values of what an iteration contributes."""
        terms = []
        for number, (array, axes) in enumerate(inputs):
            position = tuple(sum(indices[n] for n in axis) for axis in axes)
            terms.append((f"%x{number}", array.expected[position]))
        if self._chance(0.2):
            loop = self._random.randrange(len(indices))
            index = self._emit(f"linalg.index {loop} : index")
            cast = self._emit(f"arith.index_cast {index} : index to {self._element}")
            terms.append((cast, indices[loop].astype(self._dtype)))
        name, values = terms[0]
        for other, other_values in terms[1:]:
            operator = self._pick("muli", *OPERATORS)
            name = self._emit(f"arith.{operator} {name}, {other} : {self._element}")
            values = OPERATORS[operator](values, other_values)
        return name, values

    def _write_update(self, term, terms, old):
        """`terms` has a last axis for the reduction, in the serial order."""
        count = terms.shape[-1]
        if count == 1 and self._chance(0.5):
            return term, terms[..., 0]
        terms = np.concatenate([old[..., None], terms], -1)
        how = self._pick("addi", "addi", "horner", *OPERATORS)
        # This one is not associative, so the reduction must stay serial.
        if how == "horner":
            scaled = self._emit(f"arith.muli %old, %c3 : {self._element}")
            powers = np.cumprod([1, *[3] * count], dtype=self._dtype)[::-1]
            new = (terms * powers).sum(-1)
            return self._emit(f"arith.addi {scaled}, {term} : {self._element}"), new
        new = OPERATORS[how].reduce(terms, -1)
        return self._emit(f"arith.{how} %old, {term} : {self._element}"), new

    def _add_op(self):
        loops = self._choose_loops()
        inputs, output = self._choose_operands(loops)
        kept = [number for (number,) in output.axes]
        reduced = [number for number in range(len(loops)) if number not in kept]
        result = f"%r{len(self._made)}"
        self._write_header(result, len(loops), kept, inputs, output)

        sizes = [each.size for each in loops]
        term, terms = self._write_term(inputs, np.indices(sizes, sparse=True))
        old = output.array.expected
        terms = np.broadcast_to(terms, sizes).transpose(kept + reduced)
        terms = terms.reshape(*old.shape, math.prod(sizes[n] for n in reduced))
        name, new = self._write_update(term, terms, old)
        self._lines.append(f"  linalg.yield {name} : {self._element}")

        new = np.array(new).astype(self._dtype)
        if self._kind == "tensor":
            self._lines.append(f"  }} -> {self._type(output.array)}")
            self._made.append(output.array._replace(name=result, expected=new))
        else:
            self._lines.append("  }")
            old[...] = new
            self._made.append(output.array)

    def _write_header(self, result, rank, kept, inputs, output):
        def affine_map(access):
            sums = [" + ".join(f"d{n}" for n in axis) for axis in access.axes]
            dims = ", ".join(f"d{n}" for n in range(rank))
            return f"affine_map<({dims}) -> ({', '.join(sums)})>"

        maps = ", ".join(map(affine_map, [*inputs, output]))
        kinds = ['"parallel"' if n in kept else '"reduction"' for n in range(rank)]
        scalars = [*(f"%x{number}" for number in range(len(inputs))), "%old"]
        self._lines += [
            f"  {result + ' = ' if self._kind == 'tensor' else ''}linalg.generic {{",
            f"    indexing_maps = [{maps}], iterator_types = [{', '.join(kinds)}]}}",
            f"    ins({self._list([each.array for each in inputs])})",
            f"    outs({self._list([output.array])}) {{",
            f"  ^body({', '.join(f'{each}: {self._element}' for each in scalars)}):",
        ]
