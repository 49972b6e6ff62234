"""What the functions of one module share."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable

from tpal._lowered import Failure
from tpal._rows import Row
from tpal.errors import Diagnostic, Span
from tpal.frontend.emit.builder import Locations


class Module:
    def __init__(self) -> None:
        self.locations = Locations()
        self.failures: list[Failure] = []
        self.remarks: list[Diagnostic] = []
        self.definitions: list[str] = []
        #: How each `print` has laid out its arguments.
        self.printed: list[Row] = []
        #: The places in the trace of the sources of random numbers.
        self.streams: set[int] = set()
        self._deferred: list[Callable[[], str]] = []
        self._symbols: dict[Hashable, str] = {}
        self._failures: dict[object, int] = {}

    def name(self, key: Hashable, stem: str) -> tuple[str, bool]:
        """Returns the symbol for `key`, and whether it is new."""
        if key in self._symbols:
            return self._symbols[key], False
        stem = re.sub(r"\W+", "", stem, flags=re.ASCII) or "kernel"
        self._symbols[key] = f'@"{stem}.kernel{len(self._symbols)}"'
        return self._symbols[key], True

    def define(self, key: Hashable, stem: str, write: Callable[[str], str]) -> str:
        """Returns a symbol, whose op `write` gives the first time."""
        symbol, is_new = self.name(key, stem)
        if is_new:
            self.definitions.append(write(symbol))
        return symbol

    def test_failure(self, classes: tuple[type, ...]) -> str:
        """Returns a function that says whether a failure's number is one of these."""
        symbol, is_new = self.name(classes, "matches")

        def write() -> str:
            numbers = (
                at for at, x in enumerate(self.failures) if issubclass(x.cls, classes)
            )
            lines = ["%0 = arith.constant false"]
            for at, number in enumerate(numbers):
                lines += [
                    f"%own{at} = arith.constant {number} : i64",
                    f"%is{at} = arith.cmpi eq, %number, %own{at} : i64",
                    f"%{at + 1} = arith.ori %{at}, %is{at} : i1",
                ]
            head = f"func.func private {symbol}(%number: i64) -> i1 {{"
            return "\n".join([head, *lines, f"return %{len(lines) // 3} : i1 }}"])

        self._deferred += [write] * is_new
        return symbol

    def declare(
        self, function: str, type: str, attributes: str = "llvm.readnone"
    ) -> str:
        """Returns the symbol of an external function, by default a pure one."""
        if self.name(function, function)[1]:
            self.definitions.append(
                f"func.func private @{function}{type} attributes {{{attributes}}}"
            )
        return f"@{function}"

    def number(self, failure: Failure) -> int:
        # 1 and True are equal, but they are not the same argument.
        key = failure.cls, repr(failure.args), failure.span[:3]
        if key not in self._failures:
            self._failures[key] = len(self.failures)
            self.failures.append(failure._replace(span=failure.span._replace(line="")))
        return self._failures[key]

    def remark(self, span: Span, message: str) -> None:
        place = span.filename, span.lineno, span.start + 1
        self.remarks.append(Diagnostic("remark", message, *place, message))

    def text(self) -> bytes:
        late = (write() for write in self._deferred)
        return "\n".join([*self.locations.define(), *self.definitions, *late]).encode()
