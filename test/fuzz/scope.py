"""What the code of a block may use without a race."""

from dataclasses import dataclass, field, replace

from test.fuzz.values import MULTIPLIER, from_bits, to_bits
from test.fuzz.writer import ZERO, Value, Writer

OWNED, READ_ONLY = "owned", "read-only"
ATOMICS = ("addi", "ori", "maxs", "minu", "generic")


@dataclass(frozen=True)
class Place:
    """Elements of a memref of i64, and the one way in which a block may use them."""

    memref: Value
    indices: tuple[Value, ...] | None
    """Of its one element; None for all the elements of a memref of rank 1."""
    access: str = OWNED
    """OWNED, READ_ONLY, or the one of ATOMICS that all who share it apply."""

    @property
    def operands(self) -> list[Value]:
        return [self.memref, *(self.indices or ())]


@dataclass
class Recursion:
    """A function that is being written, and that its own body may call."""

    symbol: str
    depth: Value
    seed: Value
    shared: list[Value]
    fan_out: int = 0
    """The most calls that one run of the body makes."""


@dataclass
class Scope:
    out: Writer
    digest: Value
    """An i64 that depends on all that the block has computed, and on its order."""
    work: int
    """Roughly how many loop iterations one run of the block may take."""
    values: list[Value] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    recursion: Recursion | None = None
    runs: int = 1
    """How often the block may run in one call of `recursion`."""

    def nested(self, trips: int = 1, places: list[Place] | None = None) -> "Scope":
        trips = max(trips, 1)
        return replace(
            self,
            work=max(self.work // trips, 1),
            values=list(self.values),
            places=list(self.places if places is None else places),
            runs=self.runs * trips,
        )

    def shared_places(self) -> list[Place]:
        """The places as they may be used by code that runs in parallel."""
        accesses = (READ_ONLY,) * len(ATOMICS) + ATOMICS
        return [
            replace(place, access=self.out.random.choice(accesses))
            if place.access == OWNED
            else place
            for place in self.places
        ]

    def absorb(self, *values: Value) -> None:
        """Makes the program's result depend on `values`."""
        for value in values:
            scaled = self.out.arith("muli", self.digest, MULTIPLIER)
            self.digest = self.out.arith("addi", scaled, to_bits(self.out, value))
        self.values += values

    def pick(self) -> Value:
        return self.out.random.choice(self.values or [ZERO])

    def noise(self) -> Value:
        """A non-negative i64 whose low bits vary well."""
        return self.out.arith(
            "shrui", self.out.arith("muli", self.digest, MULTIPLIER), 29
        )

    def below(self, limit: Value | int) -> Value:
        return self.out.arith("remui", self.noise(), limit)

    def make(self, type: str) -> Value:
        bits = self.digest if type == "i64" else self.noise()
        return from_bits(self.out, bits, type)
