"""The bounds and steps of loops."""

from dataclasses import dataclass

from test.fuzz.scope import Scope
from test.fuzz.writer import Value, Writer


@dataclass(frozen=True)
class Range:
    lower: Value
    upper: Value
    step: Value
    most_trips: int

    def number_of(self, out: Writer, induction: Value) -> Value:
        """Counts the iterations from 0."""
        return out.arith("divui", out.arith("subi", induction, self.lower), self.step)


def choose_trips(out: Writer, limit: int) -> int:
    """Favours the numbers at which a strip or a split begins or ends."""
    if out.chance(0.05):
        return out.random.choice((0, 0, 1))
    if out.chance(0.4):
        power = 1 << out.random.randint(limit.bit_length() // 2, limit.bit_length())
        return max(min(power + out.random.randint(-1, 1), limit), 2)
    return out.random.randint(2, max(limit, 2))


def choose_range(
    scope: Scope, trips: int, type: str = "index", unsigned: bool = False
) -> Range:
    """The step after the last iteration stays within `type`, as upstream needs."""
    out, random = scope.out, scope.out.random
    width = 64 if type == "index" else int(type[1:])
    half = 1 << (width - 1)
    least, most = (0, 2 * half - 1) if unsigned else (-half, half - 1)
    trips = min(trips, most - least)
    longest_step = min((most - least) // max(trips, 1), most)
    step = random.choice((1, 1, 1, 1, 2, 3, 7, 1000, longest_step))
    step = min(step, longest_step)
    highest = most - trips * step
    lower = random.choice((0, 0, 0, 1, -5, -trips, 1 << 32, least, highest))
    lower = max(least, min(lower, highest))
    slack = random.choice((0, step - 1, random.randrange(step)))
    upper = lower + trips * step - slack
    if trips == 0:
        upper = random.choice((lower, max(lower - 1, least), least))

    def signed(number: int) -> int:
        return (number + half) % (2 * half) - half

    def emit(number: int, opaque: bool) -> Value:
        return (out.opaque if opaque else out.constant)(signed(number), type)

    style = random.choice(("constant", "opaque", "opaque", "varying", "capped"))
    is_constant = style == "constant"
    first = emit(lower, not is_constant and out.chance(0.4))
    stride = emit(step, not is_constant and out.chance(0.25))
    if trips == 0 or style in ("constant", "opaque"):
        return Range(first, emit(upper, not is_constant), stride, trips)

    count = out.resize(scope.below(trips + 1 + trips // 2 * (style == "capped")), type)
    last = out.arith("addi", first, out.arith("muli", count, stride))
    if style == "varying":
        return Range(first, last, stride, trips)
    # As tiling leaves it.
    cap = out.arith("addi", first, signed(upper - lower))
    last = out.arith("minui" if unsigned else "minsi", cap, last)
    return Range(first, last, stride, trips)
