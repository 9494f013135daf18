"""Charts of which columns matter, and of how each moves the prediction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.compiler.evaluate import run
from gmdh_compile.compiler.program import Program
from gmdh_compile.network.columns import CategoryColumn, ClassTarget, Column, NumberColumn
from gmdh_compile.report.charts import Bar, Bars, Plot, Range, Series, extent
from gmdh_compile.report.wording import figure

LISTED_COLUMNS = 12
LEADING_COLUMNS = 6
# An effect is averaged over this many rows, at this many values of the column.
ROWS, POINTS = 100, 32
MAX_CATEGORIES = 10


def importance_chart(importances: Mapping[str, float]) -> Bars:
    ranked = sorted(importances.items(), key=lambda item: -item[1])
    if rest := ranked[LISTED_COLUMNS + 1 :] and ranked[LISTED_COLUMNS:]:
        ranked[LISTED_COLUMNS:] = [(f"({len(rest):,} other columns)", sum(share for _, share in rest))]
    largest = max(share for _, share in ranked) or 1
    return Bars(
        "Column importance",
        "Each column's share of the change in the model's output when columns are shuffled one at a time.",
        [Bar(name, [(0, share / largest, 0)], f"{share:.1%}") for name, share in ranked],
    )


@dataclass(frozen=True)
class _Effect:
    column: Column
    settings: Floats
    # [settings, outputs]: the mean prediction with the column set to each value in every row.
    means: Floats


def effect_charts(
    program: Program, x: Floats, importances: Mapping[str, float], shown: Sequence[int]
) -> list[Plot | Bars]:
    """`shown` are the outputs to draw. All the charts share one scale, so that they can be compared."""
    columns, target = program.columns, program.target
    leading = sorted(range(len(columns)), key=lambda k: -importances[columns[k].name])[:LEADING_COLUMNS]
    rows = x[:, np.random.default_rng(0).permutation(x.shape[1])[:ROWS]]
    effects = []
    for index in leading:
        settings = _settings(columns[index], x[index])
        altered = np.tile(rows, len(settings))
        altered[index] = settings.repeat(rows.shape[1])
        values = run(program, altered).values[:, shown]
        effects.append(_Effect(columns[index], settings, values.reshape(len(settings), -1, len(shown)).mean(axis=1)))
    usual = float(run(program, rows).values[:, shown[0]].mean())
    scale = extent(usual, *(effect.means for effect in effects))
    if isinstance(target, ClassTarget):
        labels = [str(target.labels[position]) for position in shown]
        quantity = "Probability" if len(shown) > 1 else f"Probability of {labels[0]}"
    else:
        labels, quantity = [target.name], target.name
    labels = labels if len(shown) > 1 else [""]
    return [
        _bars(effect, labels, quantity, scale, usual) if _has_levels(effect.column) else
        _curves(effect, labels, quantity, scale)
        for effect in effects
    ]  # fmt: skip


def _has_levels(column: Column) -> bool:
    return not isinstance(column, NumberColumn) or column.boolean


def _settings(column: Column, values: Floats) -> Floats:
    if not isinstance(column, NumberColumn):
        counts = np.bincount(values.astype(np.intp), minlength=column.unseen_code)[: column.unseen_code]
        codes = np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]
        return np.sort(codes[(codes != column.missing_code) | (counts[codes] > 0)]).astype(float)
    if column.boolean:
        return np.array([0.0, 1.0])
    known = values[(values >= column.low) & (values <= column.high)]
    if 1 < len(distinct := np.unique(known)) <= POINTS:
        return distinct
    low, high = np.quantile(known, (0.01, 0.99)) if len(known) else (0, 0)
    return np.linspace(*((low, high) if low < high else (column.low, column.high)), POINTS)


def _curves(effect: _Effect, labels: Sequence[str], quantity: str, scale: Range) -> Plot:
    series = [
        Series(
            "line" if len(effect.settings) == POINTS or len(labels) > 1 else "marked", effect.settings, means, k, label
        )
        for k, (means, label) in enumerate(zip(effect.means.T, labels, strict=True))
    ]
    return Plot(effect.column.name, "", (effect.column.name, quantity), series, scale)


def _bars(effect: _Effect, labels: Sequence[str], quantity: str, scale: Range, usual: float) -> Bars:
    column = effect.column
    names = (*column.level_names, "(missing)") if isinstance(column, CategoryColumn) else ("false", "true")
    levels = [names[int(code)] for code in effect.settings]
    if len(labels) > 1:
        ends = effect.means.cumsum(axis=1)
        bars = [
            Bar(level, list(zip(its_ends - means, its_ends, range(len(labels)), strict=True)))
            for level, means, its_ends in zip(levels, effect.means, ends, strict=True)
        ]
        return Bars(column.name, "Each class's probability.", bars, list(enumerate(labels)))
    middle, *places = np.interp([usual, *effect.means[:, 0]], scale, (0, 1)).tolist()
    bars = [
        Bar(level, [(min(middle, place), max(middle, place), int(place < middle))], figure(mean))
        for level, place, mean in zip(levels, places, effect.means[:, 0].tolist(), strict=True)
    ]
    return Bars(column.name, f"{quantity}, above or below the average of {figure(usual)}.", bars)
