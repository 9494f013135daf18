"""Turn a network into a program: encodings, layers of neurons, the head and its link."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from gmdh_compile.compiler.passes import simplify
from gmdh_compile.compiler.program import Lookup, Map, Program, Step, Sum
from gmdh_compile.network.columns import NumberColumn
from gmdh_compile.network.encodings import ENCODINGS, LOOKUP
from gmdh_compile.network.expression import (
    Expr,
    clamp,
    const,
    exp,
    input_at,
    is_missing,
    less,
    maximum,
    param_at,
    select,
    substitute,
)
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.graph import Head, Network

# exp() of this fits a float32 and raises in no database, and odds beyond it round to certainty anyway.
LOGIT_LIMIT = 36.0

A, B = input_at(0), input_at(1)
OUT_OF_RANGE = select(is_missing(A), 0, select(less(A, param_at(0)), 1, select(less(param_at(1), A), 1, 0)))

Lane = tuple[Expr, Sequence[int], Sequence[float]]


class _Steps:
    """The program so far. Each method appends steps and returns the slots that they fill."""

    def __init__(self, n_columns: int) -> None:
        self.steps: list[Step] = []
        self.n_slots = n_columns
        self.headings: dict[int, str] = {}

    def begin(self, heading: str) -> None:
        self.headings[self.n_slots] = heading

    def _append(self, step: Step) -> list[int]:
        self.steps.append(step)
        self.n_slots += step.lanes
        return list(range(step.start, self.n_slots))

    def map(self, independent: Iterable[Lane]) -> list[int]:
        lanes = list(independent)
        by_kernel = defaultdict(list)
        for position, (kernel, _, _) in enumerate(lanes):
            by_kernel[kernel].append(position)
        slots: dict[int, int] = {}
        for kernel, positions in by_kernel.items():
            inputs = np.array([lanes[k][1] for k in positions], np.int64)
            params = np.array([lanes[k][2] for k in positions], float)
            slots.update(zip(positions, self._append(Map(self.n_slots, kernel, inputs, params)), strict=True))
        return [slots[position] for position in range(len(lanes))]

    def lookup(self, slot: int, table: Sequence[float]) -> int:
        return self._append(Lookup(self.n_slots, slot, np.array(table, float)))[0]

    def sum(self, slots: Sequence[int], weights: Sequence[Sequence[float]] | None = None) -> list[int]:
        order = np.argsort(slots)
        matrix = np.ones((1, len(slots))) if weights is None else np.array(weights, float)
        return self._append(Sum(self.n_slots, np.array(slots, np.int64)[order], matrix[:, order]))


def lower(network: Network) -> Program:
    network = simplify(network)
    steps = _Steps(len(network.columns))
    steps.begin("Count the unfamiliar values")
    unfamiliar = _count_unfamiliar(steps, network)
    steps.begin("Fill gaps, clamp and scale the numbers, and encode the categories")
    slots = _encode(steps, network)
    layers = defaultdict(list)
    for neuron, depth in zip(network.neurons, network.depths()[len(slots) :], strict=True):
        layers[depth].append(neuron)
    for depth, layer in layers.items():
        steps.begin(f"Layer {depth}")
        slots += steps.map(
            (
                _neuron_kernel(neuron.function, neuron.bounds is not None),
                [slots[node] for node in neuron.inputs],
                neuron.params + (neuron.bounds or ()),
            )
            for neuron in layer
        )
    steps.begin("Combine them into the answer")
    outputs = tuple(_link(steps, network.head, _scores(steps, network.head, slots)))
    folded = _fold_shared_params(steps.steps)
    return Program(network.columns, network.target, folded, outputs, unfamiliar, steps.headings)


def _count_unfamiliar(steps: _Steps, network: Network) -> int:
    flags = steps.map(
        (OUT_OF_RANGE, [slot], (column.low, column.high))
        if isinstance(column, NumberColumn)
        else (ENCODINGS["level"].expr, [slot], (column.unseen_code,))
        for slot, column in enumerate(network.columns)
    )
    return steps.sum(flags)[0]


def _encode(steps: _Steps, network: Network) -> list[int]:
    formulas = (f for f in network.features if f.encoding != LOOKUP)
    computed = iter(steps.map((ENCODINGS[f.encoding].expr, [f.column], f.params) for f in formulas))
    return [steps.lookup(f.column, f.params) if f.encoding == LOOKUP else next(computed) for f in network.features]


@cache
def _neuron_kernel(function: str, clamped: bool) -> Expr:
    formula = FUNCTIONS[function]
    return clamp(formula.expr, param_at(formula.n_params), param_at(formula.n_params + 1)) if clamped else formula.expr


def _scores(steps: _Steps, head: Head, slots: list[int]) -> list[int]:
    # The bias comes last, so that a large mean does not round away the terms before it.
    kernel = clamp(A + param_at(0), *head.bounds) if head.bounds else A + param_at(0)
    sums = steps.sum([slots[node] for node in head.inputs], head.weights)
    return steps.map((kernel, [slot], [bias]) for slot, bias in zip(sums, head.biases, strict=True))


def _link(steps: _Steps, head: Head, scores: list[int]) -> list[int]:
    if head.link == "none":
        return scores
    if len(scores) == 1:
        if head.link == "logistic":
            scores = steps.map([(1 / (1 + exp(clamp(-1 * A, -LOGIT_LIMIT, LOGIT_LIMIT))), scores, ())])
        return steps.map([(1 - A, scores, ())]) + scores
    share = A / B
    if head.link == "logistic":
        (top,) = steps.map([(_largest([input_at(k) for k in range(len(scores))]), scores, ())])
        scores = steps.map((exp(clamp(A - B, -LOGIT_LIMIT, 0)), [score, top], ()) for score in scores)
        # The total includes exp(0). Saying so lets fixed point see that the quotient is bounded.
        share = A / maximum(B, 1)
    (total,) = steps.sum(scores)
    return steps.map((share, [score, total], ()) for score in scores)


def _largest(values: list[Expr]) -> Expr:
    """A balanced tree, because parsers limit nesting."""
    half = len(values) // 2
    return maximum(_largest(values[:half]), _largest(values[half:])) if half else values[0]


def _fold_shared_params(steps: list[Step]) -> tuple[Step, ...]:
    """A parameter that is the same wherever its kernel runs becomes a constant, and leaves the tables."""
    tables = defaultdict(list)
    for step in steps:
        if isinstance(step, Map):
            tables[step.kernel].append(step.params)
    folded = {}
    for kernel, parts in tables.items():
        params = np.concatenate(parts)
        varying = np.flatnonzero((params != params[0]).any(axis=0))
        leaves = {param_at(k): const(value) for k, value in enumerate(params[0])}
        leaves |= {param_at(old): param_at(new) for new, old in enumerate(varying.tolist())}
        folded[kernel] = substitute(kernel, leaves), varying
    return tuple(
        replace(step, kernel=folded[step.kernel][0], params=step.params[:, folded[step.kernel][1]])
        if isinstance(step, Map)
        else step
        for step in steps
    )
