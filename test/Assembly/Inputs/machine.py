"""A reference interpreter of the TPAL paper's abstract machine.

As in the paper, a task that joins stashes its registers, and whichever of a pair
comes second goes on to the combining block. The schedule is that of one worker
under `TPAL_HEARTBEAT=every:N`: a parent runs until it joins, and then its child.
"""

import operator
import re
from dataclasses import dataclass, field


class StuckError(Exception):
    """The machine is stuck. The argument is the line of the instruction."""


class UndecidedError(Exception):
    """The run is too long, or its outcome is up to the scheduler."""


@dataclass
class Block:
    handler: str | None = None
    moves: list[tuple[str, str]] = field(default_factory=list)
    combiner: str | None = None
    # Each instruction's line, and its words.
    code: list[tuple[int, list[str]]] = field(default_factory=list)


@dataclass(eq=False)
class Record:
    target: str
    owner: "Task"
    is_spent: bool = False

    def __str__(self):
        return f"<join record for {self.target}>"


@dataclass(eq=False)
class Task:
    registers: dict
    label: str
    parent: "Task | None" = None
    record: Record | None = None
    children: list["Task"] = field(default_factory=list)
    # Its first point after a fork or a beat takes no beat.
    is_rested: bool = False
    is_promoting: bool = False


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": quotient,
    "%": lambda a, b: a - b * quotient(a, b),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda a, b: a << b % 64,
    ">>": lambda a, b: a >> b % 64,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def parse(text):
    """Reads plainly written programs: each block starts a line, and has brackets."""
    blocks = {}
    for number, line in enumerate(text.splitlines(), 1):
        line = line.partition("//")[0]
        if header := re.match(r"(\S+): \[(.*?)\](.*)", line):
            label, annotation, line = header.groups()
            block = blocks[label] = Block()
            if annotation.startswith("prppt"):
                block.handler = annotation.split()[1]
            elif annotation.startswith("jtppt"):
                block.moves = re.findall(r"(\w+) (?:↦|->) (\w+)", annotation)
                block.combiner = annotation.split()[-1]
        for instruction in filter(str.strip, line.split(";")):
            block.code.append((number, instruction.replace(",", " ").split()))
    return blocks


class Machine:
    def __init__(self, text, every=0, is_wild=False):
        """With `every` 0 there are no beats. Any task of a wild program may stop it."""
        self.blocks = parse(text)
        self.every, self.is_wild = every, is_wild
        self.steps = 5000 if is_wild else 10**7
        self.points = self.beats = self.promotions = self.line = 0

    def run(self, inputs):
        """Returns the registers at `halt`, as the tools print them."""
        self.task = Task(dict(inputs), next(iter(self.blocks)))
        while self.run_block():
            pass
        return {name: str(value) for name, value in sorted(self.task.registers.items())}

    def require(self, condition):
        if not condition:
            raise StuckError(self.line)

    def value(self, word, kind=object):
        if word in self.blocks:
            value = word
        elif re.fullmatch(r"-?\d+", word):
            value = int(word)
        else:
            value = self.task.registers.get(word)
        self.require(value is not None and isinstance(value, kind))
        self.require(kind is not Record or not value.is_spent)
        return value

    def takes_beat(self):
        task = self.task
        if task.is_rested or not self.every:
            task.is_rested = False
            return False
        self.points += 1
        if self.points % self.every:
            return False
        self.beats += 1
        task.is_rested = task.is_promoting = True
        return True

    def run_block(self):
        """Returns whether the machine is still running."""
        task = self.task
        block = self.blocks[task.label]
        if block.handler and self.takes_beat():
            task.label = block.handler
            return True
        for self.line, words in block.code:
            self.steps -= 1
            if self.steps < 0:
                raise UndecidedError
            match words:
                case [name, ":=", "jralloc", target]:
                    task.registers[name] = Record(self.value(target, str), task)
                case [name, ":=", source]:
                    task.registers[name] = self.value(source)
                case [name, ":=", lhs, sign, rhs]:
                    task.registers[name] = self.compute(lhs, sign, rhs)
                case ["if-jump" | "if-not-jump" as test, condition, target]:
                    if (self.value(condition) != 0) == (test == "if-jump"):
                        task.label = self.value(target, str)
                        return True
                case ["fork", record, target]:
                    self.fork(self.value(record, Record), self.value(target, str))
                case ["jump", target]:
                    task.label = self.value(target, str)
                case ["join", record]:
                    self.join(self.value(record, Record))
                case ["halt"]:
                    return False
                case _:
                    raise SyntaxError(words)
        return True

    def compute(self, lhs, sign, rhs):
        kind = object if sign in ("==", "!=") else int
        a, b = self.value(lhs, kind), self.value(rhs, kind)
        self.require(b != 0 or sign not in ("/", "%"))
        return (OPERATORS[sign](a, b) + 2**63) % 2**64 - 2**63

    def fork(self, record, label):
        parent = self.task
        self.require(self.blocks[record.target].combiner)
        child = Task(dict(parent.registers), label, parent, record, is_rested=True)
        parent.children.append(child)
        self.promotions += parent.is_promoting
        parent.is_promoting = False

    def join(self, record):
        task = self.task
        if children := [child for child in task.children if child.record is record]:
            # To get at an older child, a worker may first run the newer ones.
            if self.is_wild and children[-1] is not task.children[-1]:
                raise UndecidedError
            self.task = children[-1]
        elif task.record is record:
            self.require(not task.children)
            self.merge(task.parent, task)
        else:
            self.require(record.owner is task)
            record.is_spent = True
            task.label = record.target

    def merge(self, parent, child):
        parent.children.remove(child)
        target = self.blocks[child.record.target]
        for source, destination in target.moves:
            parent.registers.pop(destination, None)
            if source in child.registers:
                value = parent.registers[destination] = child.registers[source]
                if isinstance(value, Record) and value.owner is child:
                    value.owner = parent
        parent.label = target.combiner
        self.task = parent
