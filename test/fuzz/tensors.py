"""Tensors that are updated, shared, carried around and kept in globals.

The oracle has a vector for each, so that it owes nothing to bufferization.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from test.fuzz.scope import Scope
from test.fuzz.writer import Value, Writer, assignments, parameters, types

_SIZE = 6


def _type(out: Writer, size: int = _SIZE) -> str:
    return f"{'vector' if out.for_oracle else 'tensor'}<{size}xi64>"


@dataclass
class _Chain:
    """The tensors that a block can use."""

    scope: Scope
    tensors: list[Value]
    global_name: str | None

    def nested(self, *arguments: Value) -> "_Chain":
        tensors = [*self.tensors, *arguments * 3]
        return replace(self, scope=self.scope.nested(), tensors=tensors)

    def pick(self) -> Value:
        return self.scope.out.random.choice(self.tensors[-7:])

    def either(self, tensor: str, vector: str, type: str | None = None) -> Value:
        out = self.scope.out
        return out.op(vector if out.for_oracle else tensor, type or _type(out))

    def run(self, steps: int, depth: int) -> None:
        for _ in range(steps):
            kinds = _PLAIN + _NESTED * (depth > 0) + _GLOBAL * bool(self.global_name)
            self.scope.out.random.choice(kinds)(self, depth - 1)

    def finish(self, op: str, count: int, depth: int, *first: Value) -> None:
        self.run(self.scope.out.random.randint(0, 3), depth)
        self.scope.out.terminate(op, [*first, *(self.pick() for _ in range(count))])


def _position(chain: _Chain) -> Value:
    return chain.scope.out.resize(chain.scope.below(_SIZE), "index")


def _splat(chain: _Chain, depth: int) -> None:
    number, type = chain.scope.noise(), _type(chain.scope.out)
    chain.tensors.append(
        chain.either(
            f"tensor.splat {number} : {type}",
            f"vector.broadcast {number} : i64 to {type}",
        )
    )


def _constant(chain: _Chain, depth: int) -> None:
    out = chain.scope.out
    numbers, type = out.random.sample(range(99), _SIZE), _type(out)
    chain.tensors.append(out.op(f"arith.constant dense<{numbers}> : {type}", type))


def _read(chain: _Chain, depth: int) -> None:
    tensor = chain.pick()
    element = f"{tensor}[{_position(chain)}]"
    chain.scope.absorb(
        chain.either(
            f"tensor.extract {element} : {tensor.type}",
            f"vector.extract {element} : i64 from {tensor.type}",
            "i64",
        )
    )


def _update(chain: _Chain, depth: int) -> None:
    _read(chain, depth)
    tensor, number = chain.pick(), chain.scope.digest
    element = f"{tensor}[{_position(chain)}]"
    chain.tensors.append(
        chain.either(
            f"tensor.insert {number} into {element} : {tensor.type}",
            f"vector.insert {number}, {element} : i64 into {tensor.type}",
        )
    )


def _add(chain: _Chain, depth: int) -> None:
    lhs, rhs, output = chain.pick(), chain.pick(), chain.pick()
    type = lhs.type
    plain = f"arith.addi {lhs}, {rhs} : {type}"
    named = (
        f"linalg.add ins({lhs}, {rhs} : {type}, {type})"
        f" outs({output} : {type}) -> {type}"
    )
    chain.tensors.append(
        chain.either(chain.scope.out.random.choice((plain, named)), plain)
    )


def _move_slice(chain: _Chain, depth: int) -> None:
    out = chain.scope.out
    source, target, size = chain.pick(), chain.pick(), out.random.randint(1, 4)
    start, end = (out.random.randint(0, _SIZE - size) for _ in range(2))
    whole, type = source.type, _type(out, size)
    part = chain.either(
        f"tensor.extract_slice {source}[{start}] [{size}] [1] : {whole} to {type}",
        f"vector.extract_strided_slice {source} {{offsets = [{start}],"
        f" sizes = [{size}], strides = [1]}} : {whole} to {type}",
        type,
    )
    chain.tensors.append(
        chain.either(
            f"tensor.insert_slice {part} into {target}[{end}] [{size}] [1]"
            f" : {type} into {whole}",
            f"vector.insert_strided_slice {part}, {target} {{offsets = [{end}],"
            f" strides = [1]}} : {type} into {whole}",
        )
    )


def _condition(chain: _Chain) -> Value:
    return chain.scope.out.compare("eq", chain.scope.below(2), 0)


def _select(chain: _Chain, depth: int) -> None:
    chosen = chain.scope.out.select(_condition(chain), chain.pick(), chain.pick())
    chain.tensors.append(chosen)


def _fresh(chain: _Chain, count: int | None = None) -> list[Value]:
    out = chain.scope.out
    return [out.fresh(_type(out)) for _ in range(count or out.random.randint(1, 3))]


def _branch(chain: _Chain, depth: int) -> None:
    out, results = chain.scope.out, _fresh(chain)
    out.define(results, f"scf.if {_condition(chain)} -> ({types(results)}) {{")
    for closing in "} else {", "}":
        with out.indented(closing):
            chain.nested().finish("scf.yield", len(results), depth)
    chain.tensors += results


def _for(chain: _Chain, depth: int) -> None:
    out, results = chain.scope.out, _fresh(chain)
    carried, induction = _fresh(chain, len(results)), out.fresh("i64")
    inits = assignments(carried, [chain.pick() for _ in results])
    out.define(
        results,
        f"scf.for {induction} = {out.constant(0)} to {chain.scope.below(4)}"
        f" step {out.constant(1)} iter_args({inits}) -> ({types(results)}) : i64 {{",
    )
    with out.indented():
        body = chain.nested(*carried)
        body.scope.absorb(induction)
        body.finish("scf.yield", len(results), depth)
    chain.tensors += results


def _while(chain: _Chain, depth: int) -> None:
    out, count = chain.scope.out, chain.scope.out.random.randint(1, 2)
    results, before, after = (
        [out.fresh("i64"), *_fresh(chain, count)] for _ in range(3)
    )
    inits = [chain.scope.below(4), *(chain.pick() for _ in range(count))]
    out.define(
        results,
        f"scf.while ({assignments(before, inits)})"
        f" : ({types(inits)}) -> ({types(results)}) {{",
    )
    with out.indented("} do {"):
        condition = f"scf.condition({out.compare('sgt', before[0], 0)})"
        chain.nested(*before[1:]).finish(condition, count, depth, before[0])
    out.line(f"^bb0({parameters(after)}):")
    with out.indented():
        left = out.arith("subi", after[0], 1)
        chain.nested(*after[1:]).finish("scf.yield", count, depth, left)
    chain.tensors += results[1:]


def _call(chain: _Chain, depth: int) -> None:
    out, scope = chain.scope.out, chain.scope
    callee, results = out.symbol("tensors"), _fresh(chain)
    seed, inner = out.fresh("i64"), _fresh(chain)
    visibility = out.random.choice(("private ", ""))
    with out.function(
        f"{visibility}{callee}({parameters([seed, *inner])}) -> ({types(results)})"
    ):
        body = _Chain(Scope(out, seed, scope.work), list(inner), chain.global_name)
        body.finish("return", len(results), depth)
    arguments = [scope.digest, *(chain.pick() for _ in inner)]
    chain.tensors += out.call(callee, arguments, *(each.type for each in results))


def _par(chain: _Chain, depth: int) -> None:
    out, results = chain.scope.out, _fresh(chain, 2)
    if not out.for_oracle:
        out.define(results, f"tpal.par -> ({types(results)}) {{")
    for result, closing in zip(results, ("}, {", "}"), strict=True):
        if out.for_oracle:
            out.define([result], f"scf.execute_region -> {result.type} {{")
        with out.indented("}" if out.for_oracle else closing):
            branch = replace(chain.nested(), global_name=None)
            branch.finish("scf.yield" if out.for_oracle else "tpal.yield", 1, depth)
    chain.tensors += results


def _cell(chain: _Chain) -> str:
    """The oracle's global. The program only numbers the same values."""
    out = chain.scope.out
    type = f"memref<vector<{_SIZE}xi64>>"
    cell = chain.either(
        "arith.constant false", f"memref.get_global {chain.global_name} : {type}", type
    )
    return f"{cell}[] : {type}" if out.for_oracle else ""


def _load(chain: _Chain, depth: int) -> None:
    chain.tensors.append(
        chain.either(
            f"ml_program.global_load {chain.global_name} : {_type(chain.scope.out)}",
            f"memref.load {_cell(chain)}",
        )
    )


def _store(chain: _Chain, depth: int) -> None:
    out, tensor, cell = chain.scope.out, chain.pick(), _cell(chain)
    out.line(
        f"memref.store {tensor}, {cell}"
        if out.for_oracle
        else f"ml_program.global_store {chain.global_name} = {tensor} : {tensor.type}"
    )


_Step = Callable[[_Chain, int], None]
_PLAIN: list[_Step] = [_splat, _constant, _select, *[_update, _add, _move_slice] * 2]
_NESTED: list[_Step] = [_branch, _for, _while, _call, _par]
_GLOBAL: list[_Step] = [_load, _store] * 3


def use_tensors(scope: Scope, has_global: bool = False) -> None:
    """A global is only for code that runs once in a program."""
    out = scope.out
    chain = _Chain(scope, [], out.symbol("global") if has_global else None)
    _splat(chain, 0)
    if chain.global_name:
        out.functions.append(
            f"memref.global {chain.global_name} : memref<{_type(out)}> = uninitialized"
            if out.for_oracle
            else f"ml_program.global private mutable {chain.global_name} : {_type(out)}"
        )
        _store(chain, 0)
    chain.run(out.random.randint(3, 8), depth=2)
    if chain.global_name:
        _load(chain, 0)
    for _ in range(2 * _SIZE):
        _read(chain, 0)
