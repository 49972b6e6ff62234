"""Random programs in the assembly language."""

import itertools
import random
import re

from machine import OPERATORS

# A task's result is the function x -> mul * x + add. Composing such functions is
# associative but does not commute, so the answer shows the order of every join.
RESULTS = ("mul", "add")
MAP = "{mul -> mul2, add -> add2}"
COMPOSE = "add := add * mul2; add := add + add2; mul := mul * mul2"


class Nest:
    """Nested loops and forks, whose answer does not depend on the schedule."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = itertools.count()
        self.lines = ["start: [.]", "mul := 1; add := x"]
        self.loop(["x"], depth=3)
        self.lines.append("halt")
        self.text = "\n".join(self.lines) + "\n"

    def emit(self, text):
        self.lines += [line.strip() for line in text.strip().splitlines()]

    def template(self):
        """Returns a new number, and an `emit` that puts it in place of each `$`."""
        number = str(next(self.numbers))
        return number, lambda text: self.emit(text.replace("$", number))

    def statement(self, known, depth):
        kinds = [self.loop, self.loop, self.fan, self.pair, self.call, self.serial]
        (self.random.choice(kinds) if depth else self.leaf)(known, depth - 1)

    def leaf(self, known, _):
        self.emit(f"v := {known[-1]}")
        for _ in range(self.random.randrange(4)):
            sign = self.random.choice(list(OPERATORS))
            operand = self.random.choice([*known, self.random.randrange(-9, 99)])
            self.emit(f"w := {operand}" + " | 1" * (sign in ("/", "%")))
            self.emit(f"v := v {sign} w; v := v + {self.random.choice(known)}")
        self.emit("mul := mul * 31; add := add * 31; add := add + v")

    def loop(self, known, depth):
        """Its handler gives away the upper half, or one iteration, or all but one."""
        number, emit = self.template()
        middle = self.random.choice(
            ["t := i$ + n$; t := t / 2"] * 2 + ["t := n$ - 1", "t := i$ + 1"]
        )
        emit(f"""
            i$ := 0; n$ := {self.random.randrange(5, 12)}; jr$ := 0; jump loop$
            try$: [.]
            t := n$ - i$; t := t < 2; if-jump t, loop$
            if-jump jr$, split$
            jr$ := jralloc exit$; jump split$
            split$: [.]
            {middle}
            ti := i$; tm := mul; ta := add; i$ := t; mul := 1; add := 0
            fork jr$, loop$
            n$ := t; i$ := ti; mul := tm; add := ta; jump loop$
            comb$: [.]
            {COMPOSE}; join jr$
            done$: [.]
            if-not-jump jr$, exit$
            join jr$
            loop$: [prppt try$]
            t := i$ == n$; if-jump t, done$
        """)
        self.statement([*known, f"i{number}"], depth)
        emit(f"i$ := i$ + 1; jump loop$\nexit$: [jtppt assoc; {MAP}; comb$]")

    def fan(self, known, depth):
        """Several children on one record, forked outside any handler."""
        number, emit = self.template()
        emit(f"""
            k$ := {self.random.randrange(1, 5)}; to$ := exit$; jr$ := jralloc to$
            to$ := child$; tm := mul; ta := add; mul := 1; add := 0; jump fan$
            fan$: [.]
            fork jr$, to$; k$ := k$ - 1; if-jump k$, fan$
            mul := tm; add := ta; join jr$
            comb$: [.]
            {COMPOSE}; join jr$
            child$: [.]
        """)
        self.statement([*known, f"k{number}"], depth)
        emit(f"copy$ := jr$; join copy$\nexit$: [jtppt assoc; {MAP}; comb$]")

    def pair(self, known, depth):
        """Two records at once, which may be joined oldest first."""
        number, emit = self.template()
        first, second = self.random.sample(["p$", "q$"], 2)
        emit(f"""
            {first} := jralloc then$; {second} := jralloc exit$
            tm := mul; ta := add; mul := 1; add := 0
            k$ := 1; mine$ := p$; fork p$, child$
            k$ := 2; mine$ := q$; fork q$, child$
            mul := tm; add := ta; mine$ := {first}; join mine$
            then$: [jtppt assoc; {MAP}; comb$]
            mine$ := {second}; join mine$
            comb$: [.]
            {COMPOSE}; join mine$
            child$: [.]
        """)
        self.statement([*known, f"k{number}"], depth)
        emit(f"join mine$\nexit$: [jtppt assoc; {MAP}; comb$]")

    def call(self, known, depth):
        """A subroutine that is called twice."""
        _, emit = self.template()
        emit("""
            ret$ := back$; jump sub$
            back$: [.]
            ret$ := exit$; t := sub$; jump t
            sub$: [.]
        """)
        self.statement(known, depth)
        emit("jump ret$\nexit$: [.]")

    def serial(self, known, depth):
        number, emit = self.template()
        emit("k$ := 3; jump again$\nagain$: [.]")
        self.statement([*known, f"k{number}"], depth)
        emit("k$ := k$ - 1; if-jump k$, again$")


def tangle(seed):
    """Blocks that jump anywhere, and may put any kind of value in any register."""
    choose = random.Random(seed)
    labels = [f"b{number}" for number in range(choose.randrange(3, 8))]
    pools = {"int": ["x", "y", "z"], "label": ["l", "m"], "record": ["j", "k"]}

    def register(kind):
        return choose.choice(pools[kind if choose.random() < 0.97 else any_kind()])

    def any_kind():
        return choose.choice(list(pools))

    def integer():
        return register("int") if choose.random() < 0.6 else choose.randrange(-2, 9)

    def label():
        return register("label") if choose.random() < 0.2 else choose.choice(labels)

    def instruction():
        kind, sign = any_kind(), choose.choice(list(OPERATORS))
        test = choose.choice(["if-jump", "if-not-jump"])
        return choose.choice(
            [f"{register('int')} := {register('int')} {sign} {integer()}"] * 4
            + [f"{test} {register('int')}, {label()}"] * 2
            + [f"{register('int')} := {register(kind)} == {register(kind)}"]
            + [f"{register(kind)} := {register(kind)}"]
            + [f"{register('label')} := {label()}"]
            + [f"{register('record')} := jralloc end{choose.randrange(2)}"]
            + [f"fork {register('record')}, {label()}"]
        )

    lines = [
        "start: [.] fuel := 40; y := 5; z := x; l := b0; m := b1",
        "j := jralloc end0; k := jralloc end1; jump b0",
        "stop: [.] halt",
    ]
    for number in range(2):
        moves = f"{{{register('int')} -> y, {register('int')} -> z}}"
        lines.append(f"end{number}: [jtppt assoc; {moves}; {choose.choice(labels)}]")
        lines.append(f"j := jralloc end0; k := jralloc end1; jump {label()}")
    for name in labels:
        annotation = choose.choice([".", f"prppt {choose.choice(labels)}"])
        lines.append(f"{name}: [{annotation}]")
        lines.append("fuel := fuel - 1; if-not-jump fuel, stop")
        lines += [instruction() for _ in range(choose.randrange(5))]
        is_join = choose.random() < 0.2
        lines.append(f"join {register('record')}" if is_join else f"jump {label()}")
    return "\n".join(lines) + "\n"


def spread(text, seed):
    """For a third of the seeds, adds blocks that never run, but fill several pages."""
    choose, numbers = random.Random(seed), itertools.count()

    def pad(_):
        block = f"pad{next(numbers)}: [.]\n" + "pad := 0; " * 300 + "halt\n"
        return "\n" + block * (seed % 3 == 0 and choose.random() < 0.5)

    return re.sub(r"\n(?=\w+: )", pad, text)
