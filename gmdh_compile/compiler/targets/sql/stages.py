"""Cut a program into stages. SQL has no variables, so a value can be used only by a later SELECT than its own."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from gmdh_compile.compiler.program import Lookup, Map, Program
from gmdh_compile.network.expression import ZERO, Expr, input_at

# Parsers recurse once for each term of a sum.
MAX_TERMS = 200

# The terms of a sum, or an entry of a table. A formula is a sum of one term.
Definition = list[Expr] | Lookup


@dataclass(frozen=True)
class Stage:
    """One SELECT: the slots that it passes on for later stages, and those that it computes."""

    carried: list[int]
    computed: dict[int, Expr | Lookup]


def definitions(program: Program) -> dict[int, Definition]:
    found: dict[int, Definition] = {}
    for step in program.steps:
        if isinstance(step, Map):
            found.update(enumerate(([lane] for lane in step.unrolled()), step.start))
        elif isinstance(step, Lookup):
            found[step.start] = step
        else:
            for slot, weights in enumerate(step.weights.tolist(), step.start):
                pairs = zip(weights, step.inputs.tolist(), strict=True)
                found[slot] = [weight * input_at(term) for weight, term in pairs if weight] or [ZERO]
    return found


def reads(*parts: Expr | Lookup) -> Iterator[int]:
    """The slots that they read, once for each mention."""
    pending = list(parts)
    while pending:
        part = pending.pop()
        if isinstance(part, Lookup):
            yield part.input
        elif part.op == "input":
            yield part.index
        else:
            pending += part.args


class _Schedule:
    """Puts each value in the earliest stage that can compute it. Stage 0 reads the columns."""

    def __init__(self, defined: Mapping[int, Definition], results: Sequence[int]) -> None:
        self.computed: dict[int, dict[int, Expr | Lookup]] = defaultdict(dict)
        self._stage_of: dict[int, int] = defaultdict(int)
        self._inlined: dict[int, Expr] = {}
        self._n_slots = max(defined) + 1
        mentions = Counter(reads(*(p for d in defined.values() for p in (d if isinstance(d, list) else [d]))))
        for slot, definition in defined.items():
            if isinstance(definition, Lookup):
                self._place(slot, definition)
                continue
            expr = self._running_sum([self._expand(term) for term in definition])
            # Engines limit columns, so a wide table's encodings go straight into their only reader.
            encodes_a_column = len(definition) == 1 and all(read not in defined for read in reads(*definition))
            if encodes_a_column and mentions[slot] == 1 and slot not in results:
                self._inlined[slot] = expr
            else:
                self._place(slot, expr)

    def _expand(self, expr: Expr) -> Expr:
        if expr.op == "input":
            return self._inlined.get(expr.index, expr)
        return Expr(expr.op, tuple(map(self._expand, expr.args))) if expr.args else expr

    def _earliest(self, part: Expr | Lookup) -> int:
        return 1 + max((self._stage_of[slot] for slot in reads(part)), default=0)

    def _place(self, slot: int, part: Expr | Lookup) -> None:
        self._stage_of[slot] = self._earliest(part)
        self.computed[self._stage_of[slot]][slot] = part

    def _running_sum(self, terms: list[Expr]) -> Expr:
        """Add terms in their order as they become ready, so that few values are carried. Returns the last piece."""
        total, stage, length = terms[0], self._earliest(terms[0]), 1
        for term in terms[1:]:
            ready = self._earliest(term)
            if ready > stage or length == MAX_TERMS:
                self._place(self._n_slots, total)
                total, stage, length = input_at(self._n_slots), max(ready, stage + 1), 1
                self._n_slots += 1
            total, length = total + term, length + 1
        return total


def cut_into_stages(defined: Mapping[int, Definition], results: Sequence[int]) -> list[Stage]:
    """The stages after the one that reads the columns. The last holds the `results` and nothing else."""
    computed = _Schedule(defined, results).computed
    stages, live = [], set(results)
    for number in sorted(computed, reverse=True):
        needed = {slot: part for slot, part in computed[number].items() if slot in live}
        live -= needed.keys()
        stages.append(Stage(sorted(live), needed))
        live.update(reads(*needed.values()))
    return stages[::-1]
