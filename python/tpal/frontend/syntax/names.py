"""Which function each name belongs to, and what nested functions capture.

Kernels have no `nonlocal`, so a closure can copy the variables that it reads. To
see their latest values, as in Python, a function that is defined once is made anew
wherever its name is read.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from tpal.frontend.syntax.source import Definition

Comprehension: TypeAlias = ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp


@dataclass(eq=False)
class Variable:
    name: str
    owner: Namespace | None = None
    #: The nodes that bind it.
    stores: list[ast.AST] = field(default_factory=list)
    #: The function that it always is, if it is bound once, by `def` or to a lambda.
    function: Namespace | None = None


def list_parameters(node: Definition) -> list[ast.arg]:
    """Returns them in the order of `co_varnames`, but for `**`."""
    own = node.args
    return [*own.posonlyargs, *own.args, *own.kwonlyargs, *filter(None, [own.vararg])]


def list_defaults(node: Definition) -> dict[str, ast.expr]:
    own = node.args
    positional = [*own.posonlyargs, *own.args]
    pairs = [
        *zip(
            positional[len(positional) - len(own.defaults) :], own.defaults, strict=True
        ),
        *zip(own.kwonlyargs, own.kw_defaults, strict=True),
    ]
    return {parameter.arg: value for parameter, value in pairs if value}


def walk_own(roots: list[ast.AST]) -> Iterator[ast.AST]:
    """Yields the nodes that run in the function of `roots`, not in nested ones."""
    pending = roots[::-1]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, Definition):
            pending += list_defaults(node).values()
        elif isinstance(node, Comprehension):
            pending.append(node.generators[0].iter)
        elif isinstance(node, ast.AnnAssign):
            pending += filter(None, (node.value, node.target))
        else:
            pending += reversed(list(ast.iter_child_nodes(node)))


def get_bound_name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        return node.id
    if is_shape_assignment(node):
        return str(vars(node)["value"].id)
    return node.name if isinstance(node, ast.FunctionDef | ast.ExceptHandler) else None


def is_shape_assignment(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(ast.Name(), "shape", ast.Store()):
            return True
    return False


def get_element(node: Comprehension) -> ast.expr:
    if isinstance(node, ast.DictComp):
        return ast.copy_location(ast.Tuple([node.key, node.value], ast.Load()), node)
    return node.elt


def strip_outermost(node: Comprehension) -> Comprehension | None:
    """Returns the comprehension that each item of the outermost `for` gives."""
    if len(node.generators) == 1:
        return None
    return ast.copy_location(
        ast.GeneratorExp(get_element(node), node.generators[1:]), node
    )


class Namespace:
    """That of a function, or of the outermost `for` of a comprehension."""

    def __init__(
        self, node: Definition | Comprehension, parent: Namespace | None
    ) -> None:
        self.node = node
        self.parent = parent
        self.variables: dict[str, Variable] = {}
        self.children: dict[ast.AST, Namespace] = {}
        #: Holds the tuple of its defaults, in the parent.
        self.defaults: Variable | None = None
        self._captures: list[Variable] | None = None

        roots: list[ast.AST]
        if isinstance(node, Definition):
            roots = [node.body] if isinstance(node, ast.Lambda) else [*node.body]
            for parameter in list_parameters(node):
                self._bind(parameter.arg, parameter)
            if parent and list_defaults(node):
                self.defaults = Variable("defaults", parent, [node])
        else:
            self.element = strip_outermost(node) or get_element(node)
            first = node.generators[0]
            roots = [first.target, *first.ifs, self.element]
        self.nodes = list(walk_own(roots))
        declared = {n for x in self.nodes if isinstance(x, ast.Global) for n in x.names}
        self._globals = declared
        for each in self.nodes:
            name = None if is_shape_assignment(each) else get_bound_name(each)
            if name and name not in declared:
                self._bind(name, each)
        for each in self.nodes:
            if isinstance(each, Definition | Comprehension):
                self.children[each] = Namespace(each, self)
        for each in self.nodes:
            self._note_definition(each)

    def _bind(self, name: str, node: ast.AST) -> None:
        self.variables.setdefault(name, Variable(name, self)).stores.append(node)

    def _note_definition(self, node: ast.AST) -> None:
        match node:
            case ast.FunctionDef(name=name):
                definition: ast.AST = node
            case ast.Assign([ast.Name(name)], ast.Lambda() as definition):
                pass
            case _:
                return
        if (variable := self.variables.get(name)) and len(variable.stores) == 1:
            variable.function = self.children[definition]

    def find(self, name: str) -> Variable | None:
        """Returns None for a name from outside the outermost function."""
        if name in self.variables or name in self._globals or not self.parent:
            return self.variables.get(name)
        return self.parent.find(name)

    def _encloses(self, other: Namespace | None) -> bool:
        return other is not None and (other is self or self._encloses(other.parent))

    @property
    def captures(self) -> list[Variable]:
        """The variables of enclosing functions that it needs. Its defaults are last."""
        if self._captures is None:
            found: dict[Variable, None] = {}
            reached = [self]
            for space in reached:
                names = (x.id for x in space.nodes if isinstance(x, ast.Name))
                variables = [*filter(None, map(space.find, names))]
                functions = [*space.children.values(), *(x.function for x in variables)]
                reached += dict.fromkeys(x for x in functions if x and x not in reached)
                found |= dict.fromkeys(x for x in variables if not x.function)
            found |= dict.fromkeys(x.defaults for x in reversed(reached) if x.defaults)
            # What a sibling has for itself is none of this one's business.
            self._captures = [
                x
                for x in found
                if x.owner and x.owner is not self and x.owner._encloses(self)
            ]
        return self._captures
