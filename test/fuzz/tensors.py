"""Tensors that are updated, shared, carried around and kept in globals.

The oracle has a vector for each, so that it owes nothing to bufferization.
"""

from collections.abc import Callable, Iterable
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


def _absorb(chain: _Chain, tensor: Value, position: Value) -> None:
    chain.scope.absorb(
        chain.either(
            f"tensor.extract {tensor}[{position}] : {tensor.type}",
            f"vector.extract {tensor}[{position}] : i64 from {tensor.type}",
            "i64",
        )
    )


def _read(chain: _Chain, depth: int) -> None:
    _absorb(chain, chain.pick(), _position(chain))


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


def _shuffled(lhs: Value, rhs: Value, order: Iterable[int]) -> str:
    return f"vector.shuffle {lhs}, {rhs} {list(order)} : {lhs.type}, {rhs.type}"


def _reverse(chain: _Chain, depth: int) -> None:
    """The source may be the output too, and is read at another index."""
    source, output, last = chain.pick(), chain.pick(), _SIZE - 1
    type, name = source.type, chain.scope.out.fresh("i64")
    generic = (
        f"linalg.generic {{indexing_maps = [affine_map<(i) -> ({last} - i)>,"
        ' affine_map<(i) -> (i)>], iterator_types = ["parallel"]}'
        f" ins({source} : {type}) outs({output} : {type}) {{"
        f" ^bb0({name}: i64, {name}_old: i64): linalg.yield {name} : i64 }} -> {type}"
    )
    forall = (
        f"scf.forall ({name}) in ({_SIZE}) shared_outs({name}_out = {output})"
        f" -> {type} {{ {name}_from = affine.apply affine_map<(i) -> ({last} - i)>"
        f"({name}) {name}_part = tensor.extract_slice {source}[{name}_from] [1] [1]"
        f" : {type} to tensor<1xi64> scf.forall.in_parallel {{"
        f" tensor.parallel_insert_slice {name}_part into {name}_out[{name}] [1] [1]"
        f" : tensor<1xi64> into {type} }} }}"
    )
    written = chain.scope.out.random.choice((generic, forall))
    chain.tensors.append(
        chain.either(written, _shuffled(source, source, range(last, -1, -1)))
    )


def _join(chain: _Chain, depth: int) -> None:
    """Takes a window of two tensors that are put end to end."""
    out, lhs, rhs = chain.scope.out, chain.pick(), chain.pick()
    start, long = out.random.randint(0, _SIZE), _type(out, 2 * _SIZE)
    both = chain.either(
        f"tensor.concat dim(0) {lhs}, {rhs} : ({types([lhs, rhs])}) -> {long}",
        _shuffled(lhs, rhs, range(2 * _SIZE)),
        long,
    )
    chain.tensors.append(
        chain.either(
            f"tensor.extract_slice {both}[{start}] [{_SIZE}] [1]"
            f" : {long} to {lhs.type}",
            _shuffled(both, both, range(start, start + _SIZE)),
        )
    )


def _view(chain: _Chain, depth: int) -> None:
    """The same elements, by way of another type."""
    out, source = chain.scope.out, chain.pick()
    type, other = source.type, out.random.choice(("?", f"2x{_SIZE // 2}"))
    there, back = "cast {}", "cast {}"
    if other != "?":
        there = f"expand_shape {{}} [[0, 1]] output_shape [2, {_SIZE // 2}]"
        back = "collapse_shape {} [[0, 1]]"
    word, other = "to" if other == "?" else "into", f"tensor<{other}xi64>"
    same = _shuffled(source, source, range(_SIZE))
    view = chain.either(f"tensor.{there.format(source)} : {type} {word} {other}", same)
    chain.tensors.append(
        chain.either(f"tensor.{back.format(view)} : {other} {word} {type}", same)
    )


def _lose_rank(chain: _Chain, depth: int) -> None:
    """Two tensors go through a call or a select as unranked ones, and are mixed up."""
    out, sources = chain.scope.out, [chain.pick(), chain.pick()]
    ranked, any_rank = _type(out), _type(out) if out.for_oracle else "tensor<*xi64>"

    def cast(value: Value, type: str) -> Value:
        same = _shuffled(value, value, range(_SIZE))
        return chain.either(f"tensor.cast {value} : {value.type} to {type}", same, type)

    results, inner = ([out.fresh(any_rank) for _ in range(2)] for _ in range(2))
    if out.chance(0.7):
        callee, takes_ranked = out.symbol("unranked"), out.chance(0.5)
        if takes_ranked:
            inner = _fresh(chain, 2)
        else:
            sources = [cast(source, any_rank) for source in sources]
        with out.function(
            f"private {callee}({parameters(inner)}) -> ({types(results)})"
        ):
            own = [cast(each, any_rank) for each in inner] if takes_ranked else inner
            out.terminate("return", out.random.choices(own, k=2))
        results = out.call(callee, sources, any_rank, any_rank)
    else:
        own = [cast(source, any_rank) for source in sources]
        results = [out.select(_condition(chain), *own), own[0]]
    chain.tensors += [cast(result, ranked) for result in results]


def _fill(chain: _Chain, depth: int) -> None:
    number, output = chain.scope.noise(), chain.pick()
    type = output.type
    chain.tensors.append(
        chain.either(
            f"linalg.fill ins({number} : i64) outs({output} : {type}) -> {type}",
            f"vector.broadcast {number} : i64 to {type}",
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
    kind = out.random.choice(("if", "if", "index_switch", "execute_region"))
    if kind == "if":
        header, closings = f"{_condition(chain)} -> ({types(results)})", ["} else {"]
    elif kind == "index_switch":
        choice = out.resize(chain.scope.below(2), "index")
        header, closings = f"{choice} -> {types(results)} case 0", ["} default {"]
    else:
        header, closings = f"-> ({types(results)})", []
    out.define(results, f"scf.{kind} {header} {{")
    for closing in *closings, "}":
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


def _recur(body: _Chain, callee: str, seed: Value, count: int, depth: int) -> None:
    """Calls its own function, as often as the two lowest bits of `seed` say."""
    out, results = body.scope.out, _fresh(body, count)
    goes_on = out.compare("ne", out.arith("andi", seed, 3), 0)
    out.define(results, f"scf.if {goes_on} -> ({types(results)}) {{")
    with out.indented("} else {"):
        arm = body.nested()
        arm.run(out.random.randint(0, 2), 0)
        arguments = [out.arith("subi", seed, 1), *(arm.pick() for _ in body.tensors)]
        arm.tensors += out.call(callee, arguments, *(each.type for each in results))
        arm.finish("scf.yield", count, depth)
    with out.indented():
        body.nested().finish("scf.yield", count, depth)
    body.tensors += results


def _call(chain: _Chain, depth: int) -> None:
    out, scope = chain.scope.out, chain.scope
    callee, results = out.symbol("tensors"), _fresh(chain)
    seed, inner = out.fresh("i64"), _fresh(chain)
    visibility = out.random.choice(("private ", ""))
    with out.function(
        f"{visibility}{callee}({parameters([seed, *inner])}) -> ({types(results)})"
    ):
        body = _Chain(Scope(out, seed, scope.work), list(inner), chain.global_name)
        if out.chance(0.25):
            _recur(body, callee, seed, len(results), depth)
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


def _parallel(chain: _Chain, depth: int) -> None:
    """Each iteration may update the tensors around it, and only yields a number."""
    out = chain.scope.out
    total, lhs, rhs = (out.fresh("i64") for _ in range(3))
    induction, end = out.fresh("index"), out.resize(chain.scope.below(5), "index")
    out.define(
        [total],
        f"scf.parallel ({induction}) = ({out.constant(0, 'index')}) to ({end})"
        f" step ({out.constant(1, 'index')}) init ({chain.scope.digest}) -> i64 {{",
    )
    with out.indented():
        body = replace(chain.nested(), global_name=None)
        body.scope.absorb(induction)
        body.run(out.random.randint(1, 3), depth)
        _read(body, depth)
        out.line(f"scf.reduce({body.scope.digest} : i64) {{")
        out.line(f"^bb0({parameters([lhs, rhs])}):")
        with out.indented():
            out.terminate("scf.reduce.return", [out.arith("addi", lhs, rhs)])
    chain.scope.absorb(total)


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
_PLAIN: list[_Step] = [_splat, _constant, _select, _reverse, _join, _view, _fill]
_PLAIN += [_update, _add, _move_slice] * 2 + [_lose_rank]
_NESTED: list[_Step] = [_branch, _for, _while, _call, _par, _parallel] * 2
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
    chain.run(out.random.randint(3, 12 if has_global else 6), depth=2)
    if chain.global_name:
        _load(chain, 0)
    # One that is not read may be updated in place.
    for tensor in chain.tensors[-7:]:
        for index in range(_SIZE * out.chance(0.6)):
            _absorb(chain, tensor, out.constant(index, "index"))
