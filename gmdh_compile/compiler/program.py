"""The flat form of a network that NumPy and every target run.

Values live in numbered slots. The first slots hold the columns: a number (NaN when missing) or a category's
code. Each step then fills the next `lanes` slots, from `start`, out of earlier ones.
"""

from dataclasses import dataclass, field
from functools import cached_property

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.network.columns import Column, Target
from gmdh_compile.network.expression import Expr, bind, input_at, substitute


@dataclass(frozen=True, eq=False)
class Map:
    """One kernel, run once for each lane. No lane reads another lane of the same step."""

    start: int
    kernel: Expr
    inputs: Ints  # [lanes, the kernel's inputs]
    params: Floats  # [lanes, the kernel's parameters]

    @property
    def lanes(self) -> int:
        return len(self.inputs)

    def unrolled(self) -> list[Expr]:
        """Each lane's own expression, with zero terms folded away and inputs numbered by slot."""
        return [
            substitute(bind(self.kernel, params), {input_at(k): input_at(slot) for k, slot in enumerate(slots)})
            for slots, params in zip(self.inputs.tolist(), self.params, strict=True)
        ]


@dataclass(frozen=True, eq=False)
class Lookup:
    """The entry of `table` at a category's code."""

    start: int
    input: int
    table: Floats
    lanes = 1


@dataclass(frozen=True, eq=False)
class Sum:
    """Weighted sums of the same slots, which ascend, added from left to right. There may be no terms."""

    start: int
    inputs: Ints  # [terms]
    weights: Floats  # [lanes, terms]

    @property
    def lanes(self) -> int:
        return len(self.weights)


Step = Map | Lookup | Sum


@dataclass(frozen=True, eq=False)
class Program:
    columns: tuple[Column, ...]
    target: Target
    steps: tuple[Step, ...]
    # The predicted number, or each class's probability. The predicted class is the first of the most probable.
    outputs: tuple[int, ...]
    unfamiliar: int
    # For readers of generated code: what the steps from each of these slots onwards are for.
    headings: dict[int, str] = field(default_factory=dict)

    @property
    def n_slots(self) -> int:
        return self.steps[-1].start + self.steps[-1].lanes

    @cached_property
    def n_operands(self) -> int:
        """How many slots are read for one row, counting repeats: a measure of the work."""
        maps = sum(step.inputs.size for step in self.steps if isinstance(step, Map))
        return maps + sum(step.weights.size for step in self.steps if isinstance(step, Sum))
