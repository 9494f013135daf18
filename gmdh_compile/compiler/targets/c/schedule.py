"""A program as C runs it: one function for each distinct kernel, and tables that the steps read in order."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from gmdh_compile.compiler.options import Precision
from gmdh_compile.compiler.program import Lookup, Map, Program, Step, Sum
from gmdh_compile.compiler.targets.c.kernels import statements
from gmdh_compile.compiler.targets.c.syntax import number, unsigned_type, wrapped
from gmdh_compile.network.expression import Expr, input_at, param_at

# Fewer parameters than this would not pay for the code that reads a table of floats.
MIN_NARROW_PARAMS = 32


@dataclass(frozen=True)
class Kernel:
    body: tuple[str, ...]
    # How many entries of the tables each lane reads, and how many parameters the step's lanes share.
    n_indices: int
    n_params: int
    n_shared: int
    # Its parameters are in the table of floats.
    narrow: bool


@dataclass
class Schedule:
    precision: Precision
    prefix: str
    narrow_kernels: set[Expr]
    kernels: dict[Kernel, str] = field(default_factory=dict)
    # Each step's kind, lanes, and number of terms or table entries.
    steps: list[tuple[str, int, int]] = field(default_factory=list)
    # The lines of the tables.
    indices: list[str] = field(default_factory=list)
    params: list[str] = field(default_factory=list)
    floats: list[str] = field(default_factory=list)
    largest: int = 0

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(kind for kind, _, _ in self.steps))

    @property
    def index_type(self) -> str:
        return unsigned_type(self.largest)

    def add(self, step: Step) -> None:
        if isinstance(step, Lookup):
            self._append("lookup", 1, len(step.table), [step.input], [step.table.tolist()])
        elif isinstance(step, Sum):
            self._append("sum", step.lanes, len(step.inputs), step.inputs.tolist(), step.weights.tolist())
        else:
            self._add_map(step)

    def _add_map(self, step: Map) -> None:
        nodes = list(step.kernel.walk())
        # Fixed point's shifts are small, so they go in the narrower table.
        shifts = sorted({n.args[2].index for n in nodes if n.op in ("mul", "div") and len(n.args) == 3})
        others = [k for k in range(step.params.shape[1]) if k not in shifts]
        # Compilers branch on bounds that they can see, which is slow and stops them vectorising.
        bounds = list(dict.fromkeys(a for n in nodes if n.op in ("clamp", "max") for a in n.args if a.op == "const"))
        n_inputs, narrow = step.inputs.shape[1], step.kernel in self.narrow_kernels
        leaves: dict[Expr, str] = {input_at(k): f"v[in[{k}] * rows + r]" for k in range(n_inputs)}
        leaves |= {param_at(k): f"in[{place}]" for place, k in enumerate(shifts, n_inputs)}
        leaves |= {param_at(k): f"(double)p[{place}]" if narrow else f"p[{place}]" for place, k in enumerate(others)}
        leaves |= {bound: f"shared[{place}]" for place, bound in enumerate(bounds)}
        body = tuple(statements(step.kernel, leaves, self.precision, self.prefix))
        kernel = Kernel(body, n_inputs + len(shifts), len(others), len(bounds), narrow)
        kind = self.kernels.setdefault(kernel, f"kernel{len(self.kernels)}")
        indices = np.hstack([step.inputs, step.params[:, shifts].astype(np.int64)])
        params = [[bound.value for bound in bounds]]
        if narrow:
            self.floats += [line for row in step.params for line in wrapped(number(p, "float32") for p in row)]
        else:
            params += step.params[:, others].tolist()
        self._append(kind, step.lanes, 0, indices.ravel().tolist(), params)

    def _append(self, kind: str, lanes: int, size: int, indices: list[int], params: list[list[float]]) -> None:
        self.steps.append((kind, lanes, size))
        self.largest = max(self.largest, lanes, size, len(self.kernels) + 2, *indices)
        self.indices += wrapped(indices)
        for values in params:
            self.params += wrapped(number(value, self.precision) for value in values)


def _narrow_kernels(program: Program) -> set[Expr]:
    """Those whose parameters a float holds exactly, which halves their table and changes no answer."""
    params: dict[Expr, list[float]] = defaultdict(list)
    for step in program.steps:
        if isinstance(step, Map):
            params[step.kernel] += step.params.ravel().tolist()
    with np.errstate(over="ignore"):
        exact = (kernel for kernel, values in params.items() if np.array(values, np.float32).tolist() == values)
        return {kernel for kernel in exact if len(params[kernel]) >= MIN_NARROW_PARAMS}


def schedule(program: Program, precision: Precision, prefix: str) -> Schedule:
    result = Schedule(
        precision, prefix, _narrow_kernels(program) if precision == "float64" else set(), largest=program.n_slots
    )
    for step in program.steps:
        if heading := program.headings.get(step.start):
            result.indices.append(f"/* {heading} */")
            result.params.append(f"/* {heading} */")
        result.add(step)
    return result
