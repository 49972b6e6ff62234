"""Which variables a piece of code assigns, reads, and leaves to be read later."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from tpal._frontend.source import Definition

Names = frozenset[str]

#: The nodes whose names belong to a scope of their own.
SCOPES = (
    *(ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef),
    *(ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp),
)


def walk_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Like `ast.walk`, in the order of the source, but not into nested scopes."""
    pending = list(nodes)[::-1]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, SCOPES):
            pending.extend(list(ast.iter_child_nodes(node))[::-1])


def assignments(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, ast.AST]]:
    """Yields each name that is bound or deleted, with the node that does it."""
    for node in walk_scope(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id, node
        elif isinstance(node, ast.FunctionDef):
            yield node.name, node


def assigned(nodes: Iterable[ast.AST]) -> Names:
    return frozenset(name for name, _ in assignments(nodes))


def parameters(node: Definition) -> list[str]:
    """In the order of `co_varnames`."""
    spec = node.args
    listed = (*spec.posonlyargs, *spec.args, *spec.kwonlyargs, spec.vararg, spec.kwarg)
    return [each.arg for each in listed if each]


def statements(node: Definition) -> list[ast.stmt]:
    if isinstance(node, ast.Lambda):
        return [ast.copy_location(ast.Return(node.body), node.body)]
    return node.body


def reads(nodes: Iterable[ast.AST]) -> Iterator[ast.Name]:
    """Yields the names that are read, and those that nested scopes take from here."""
    for node in walk_scope(nodes):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            yield node
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            yield node.target
        elif isinstance(node, Definition):
            yield from reads(filter(None, node.args.defaults + node.args.kw_defaults))
            yield from free_reads(node)
        elif isinstance(node, ast.GeneratorExp | ast.ListComp):
            yield from reads([node.generators[0].iter])
            own = assigned(node.generators)
            inner = reads(ast.iter_child_nodes(node))
            yield from (name for name in inner if name.id not in own)


def free_reads(node: Definition) -> Iterator[ast.Name]:
    body = statements(node)
    own = assigned(body) | set(parameters(node))
    return (name for name in reads(body) if name.id not in own)


def used(*nodes: ast.AST) -> Names:
    return frozenset(name.id for name in reads(nodes))


def is_stored_function(node: ast.AST) -> bool:
    """Whether `node` names a function, which reads its variables when it is called."""
    return isinstance(node, ast.FunctionDef) or (
        isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda)
    )


class Liveness:
    """The variables whose present value may yet be read."""

    def __init__(self, body: list[ast.stmt]) -> None:
        #: At the end of each statement; before each iteration of a loop; and
        #: before its `else`, whether it has one or not.
        self.after: dict[ast.stmt, Names] = {}
        self.at_head: dict[ast.stmt, Names] = {}
        self.at_else: dict[ast.stmt, Names] = {}
        self.captured = used(*filter(is_stored_function, walk_scope(body)))
        self._loops: list[ast.stmt] = []
        self._block(body, frozenset())

    def _block(self, body: list[ast.stmt], live: Names) -> Names:
        for node in reversed(body):
            self.after[node] = live | self.captured
            live = self._before(node, live)
        return live

    def _before(self, node: ast.stmt, live: Names) -> Names:
        match node:
            case ast.If(test, body, orelse):
                return used(test) | self._block(body, live) | self._block(orelse, live)
            case ast.For() | ast.While():
                return self._loop(node, live)
            case ast.With(items, body):
                return used(*items) | self._block(body, live)
            case ast.Break():
                return self.after[self._loops[-1]]
            case ast.Continue():
                return self.at_head[self._loops[-1]]
            case ast.Return() | ast.Raise():
                return used(node)
            case ast.Assign(targets):
                return live - assigned(targets) | used(node)
            case ast.AnnAssign(target, _, value) if value:
                return live - assigned([target]) | used(target, value)
        return live | used(node)

    def _loop(self, node: ast.For | ast.While, live: Names) -> Names:
        header = node.target if isinstance(node, ast.For) else node.test
        bound = assigned([header]) if isinstance(node, ast.For) else frozenset()
        self.at_else[node] = self._block(node.orelse, live) | self.captured
        head = self.at_else[node] | used(header)
        # What an earlier visit found still holds, and spares this one a pass.
        head |= self.at_head.pop(node, frozenset())
        self._loops.append(node)
        while self.at_head.get(node) != head:
            self.at_head[node] = head
            head |= self._block(node.body, head) - bound
        self._loops.pop()
        return head | used(node.iter) if isinstance(node, ast.For) else head
