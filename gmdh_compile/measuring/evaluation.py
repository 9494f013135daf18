"""Measure a network and the linear baseline on the rows that were held out."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.compiler.evaluate import run
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.program import Program
from gmdh_compile.measuring.metrics import measure
from gmdh_compile.network.columns import Column
from gmdh_compile.network.graph import Network
from gmdh_compile.network.model import Evaluation, Holdout
from gmdh_compile.tables.blocks import Blocks
from gmdh_compile.training.dataset import Batch, Dataset
from gmdh_compile.training.splits import draw

# Past this many predicted values, a seeded sample of the held-out rows is measured, so that memory stays flat.
MAX_VALUES = 1_000_000


def evaluate_held_out(
    network: Network, baseline: Network, dataset: Dataset, held_out: Blocks[Batch], holdout: Holdout
) -> Evaluation:
    programs = lower(network), lower(baseline)
    expected_rows = dataset.n_rows * holdout.fraction / (1 - holdout.fraction)
    share = MAX_VALUES / (expected_rows * len(programs[0].outputs))
    parts = held_out.gather(partial(_scored, programs, dataset.columns, share, dataset.seed))
    y, weight, ours, linear = map(np.concatenate, zip(*parts, strict=True))
    return Evaluation(holdout, len(y), measure(y, ours, weight), measure(y, linear, weight), refitted=False)


def _scored(
    programs: Sequence[Program], columns: Sequence[Column], share: float, seed: int, batch: Batch
) -> tuple[Floats, ...]:
    batch = batch.where(draw(batch.rows, seed, "measure") < share)
    values = (run(program, values_of(program.columns, columns, batch)).values for program in programs)
    return batch.y, batch.weight, *values


def values_of(wanted: Sequence[Column], columns: Sequence[Column], batch: Batch) -> Floats:
    """A simplified network reads only some of the dataset's columns."""
    positions = {column.name: position for position, column in enumerate(columns)}
    return batch.x[[positions[column.name] for column in wanted]]
