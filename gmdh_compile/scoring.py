"""Score a table's rows with a program."""

import numpy as np

from gmdh_compile.compiler.evaluate import Scores, run
from gmdh_compile.compiler.program import Program
from gmdh_compile.tables.coding import code_block, kind_of
from gmdh_compile.tables.table import Table


def score_table(program: Program, table: Table, jobs: int = 1) -> Scores:
    blocks = table.read({column.name: kind_of(column) for column in program.columns}, jobs)
    parts = list(blocks.gather(lambda block: run(program, code_block(program.columns, block))))
    return Scores(np.concatenate([part.values for part in parts]), np.concatenate([part.unfamiliar for part in parts]))
