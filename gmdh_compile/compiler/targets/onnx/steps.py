"""A program's steps as ONNX nodes. Each step gives one tensor [lanes, N], so that a layer is a dozen nodes."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from gmdh_compile.compiler.program import Lookup, Map, Program, Sum
from gmdh_compile.compiler.targets.onnx.graph import Graph
from gmdh_compile.network.expression import ONE, ZERO, Expr, Op

OPERATORS: dict[Op, str] = {
    "add": "Add",
    "sub": "Sub",
    "mul": "Mul",
    "div": "Div",
    "exp": "Exp",
    "log": "Log",
    "max": "Max",
    "clamp": "Clip",
    "less": "Less",
    "equal": "Equal",
    "missing": "IsNaN",
    "select": "Where",
}


class Slots:
    """The values of all of a program's slots, given a tensor [columns, N] of the first ones."""

    def __init__(self, graph: Graph, program: Program, columns: str, real: type) -> None:
        self._graph, self._real = graph, real
        self._tensors, self._bounds = [columns], [0, len(program.columns)]
        for step in program.steps:
            if isinstance(step, Map):
                tensor = self._map(step)
            else:
                tensor = self._lookup(step) if isinstance(step, Lookup) else self._sum(step)
            self._tensors.append(tensor)
            self._bounds.append(step.start + step.lanes)

    def read(self, slots: Sequence[int], beside: Sequence[int] = ()) -> str:
        """A tensor [len(slots), N]. Reads that name the same slots `beside` them share one concatenation."""
        steps = sorted({bisect_right(self._bounds, slot) - 1 for slot in (*slots, *beside)})
        held = [slot for step in steps for slot in range(self._bounds[step], self._bounds[step + 1])]
        tensors = [self._tensors[step] for step in steps]
        pool = self._graph.op("Concat", *tensors, axis=0) if len(tensors) > 1 else tensors[0]
        if held == list(slots):
            return pool
        return self._graph.op("Gather", pool, self._graph.constant(np.searchsorted(held, slots)))

    def _map(self, step: Map) -> str:
        graph = self._graph

        def visit(node: Expr) -> str:
            if node.op == "const":
                return graph.constant(node.value, self._real)
            if node.op == "input":
                return self.read(step.inputs[:, node.index].tolist(), step.inputs.ravel().tolist())
            if node.op == "param":
                return graph.constant(step.params[:, node.index, None], self._real)
            if node.op == "select" and node.args[1:] == (ONE, ZERO):
                return graph.cast(visit(node.args[0]), self._real)
            args = list(map(visit, node.args))
            if node.op == "clamp" and any(bound.op != "const" for bound in node.args[1:]):
                # Clip takes one pair of bounds for all lanes.
                return graph.op("Min", graph.op("Max", args[0], args[1]), args[2])
            return graph.op(OPERATORS[node.op], *args)

        if any(node.op == "input" for node in step.kernel.walk()):
            return visit(step.kernel)
        return graph.op("Add", self._zeros(step.lanes), visit(step.kernel))

    def _lookup(self, step: Lookup) -> str:
        codes = self._graph.cast(self.read([step.input]), np.int64)
        return self._graph.op("Gather", self._graph.constant(step.table, self._real), codes)

    def _sum(self, step: Sum) -> str:
        graph = self._graph
        if not len(step.inputs):
            return self._zeros(step.lanes)
        terms = self.read(step.inputs.tolist())
        if self._real is np.float32 or (step.weights == 1).all():
            return graph.op("MatMul", graph.constant(step.weights, self._real), terms)
        # A matrix product may round differently, which shows in float64 where large terms cancel.
        totals = []
        for weights in step.weights:
            products = graph.op("Mul", graph.constant(weights[:, None], self._real), terms)
            totals.append(graph.op("Gather", graph.op("CumSum", products, graph.constant(0)), graph.constant([-1])))
        return graph.op("Concat", *totals, axis=0)

    def _zeros(self, lanes: int) -> str:
        """For a step that reads nothing, but must still have a value for each row."""
        shape = self._graph.op("Shape", self.read([0] * lanes))
        return self._graph.op("Expand", self._graph.constant(0, self._real), shape)
