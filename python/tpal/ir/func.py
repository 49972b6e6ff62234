"""The func dialect."""

from collections.abc import Iterable

from ._builder import create, new_block
from ._native import Operation, Type, Value
from ._regions import Body
from ._types import AttributeLike, function_type, symbol

__all__ = ["Function", "call", "define", "return_"]


class Function:
    """`with function as arguments:` fills its body. Calling it makes a call."""

    def __init__(
        self, name: str, inputs: Iterable[Type], results: Iterable[Type], private: bool
    ) -> None:
        self.name = name
        self.type = function_type(inputs, results)
        attributes: dict[str, AttributeLike] = {
            "sym_name": name,
            "function_type": self.type,
        }
        if private:
            attributes["sym_visibility"] = "private"
        self.operation: Operation = create("func.func", (), (), attributes, [[]])

    def __call__(self, *arguments: Value) -> tuple[Value, ...]:
        return call(self.name, arguments, self.type.results)

    def _body(self) -> Body:
        if not self.operation.regions[0]:
            self.operation.attach(0, new_block(self.type.inputs))
        return Body(self.operation.regions[0][0], return_)

    def __enter__(self) -> tuple[Value, ...]:
        return self._body().__enter__()

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._body().__exit__(kind)


def define(
    name: str,
    inputs: Iterable[Type] = (),
    results: Iterable[Type] = (),
    *,
    private: bool = False,
) -> Function:
    """Makes a function. A private one that gets no body is external."""
    return Function(name, inputs, results, private)


def call(
    name: str, arguments: Iterable[Value] = (), results: Iterable[Type] = ()
) -> tuple[Value, ...]:
    return create("func.call", arguments, results, {"callee": symbol(name)}).results


def return_(*values: Value) -> None:
    create("func.return", values)
