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
from gmdh_compile.tables.wording import counted

LISTED_COLUMNS = 10
LEADING_COLUMNS = 8
# An effect is averaged over this many rows, at this many values of the column.
ROWS, POINTS = 100, 32
MAX_CATEGORIES = 10


def importance_chart(importances: Mapping[str, float]) -> Bars:
    ranked = sorted(importances.items(), key=lambda item: -item[1])
    caption = "Each column's share of the change in the output when columns are shuffled one at a time."
    if rest := [share for _, share in ranked[LISTED_COLUMNS:]]:
        caption += f" Not listed: {counted(len(rest), 'column')}, with {sum(rest):.1%}."
    largest = ranked[0][1] or 1
    bars = [Bar(name, [(0, share / largest, 0)], f"{share:.1%}") for name, share in ranked[:LISTED_COLUMNS]]
    return Bars("Column importance", caption, bars)


@dataclass(frozen=True)
class _Effect:
    column: Column
    settings: Floats
    # [settings, outputs]: the mean prediction with the column set to each value in every row.
    means: Floats


@dataclass(frozen=True)
class _Quantity:
    """What the effects are on. All the charts share its scale, so that they can be compared."""

    title: str
    # A label for each output drawn. A lone output needs none.
    labels: Sequence[str]
    scale: Range
    average: float


def effect_charts(
    program: Program, x: Floats, importances: Mapping[str, float], shown: Sequence[int]
) -> list[Plot | Bars]:
    """`shown` are the outputs to draw."""
    columns, target = program.columns, program.target
    leading = sorted(range(len(columns)), key=lambda k: -importances.get(columns[k].name, 0))[:LEADING_COLUMNS]
    rows = x[:, np.random.default_rng(0).permutation(x.shape[1])[:ROWS]]
    effects = []
    for index in leading:
        settings = _settings(columns[index], x[index])
        altered = np.tile(rows, len(settings))
        altered[index] = settings.repeat(rows.shape[1])
        values = run(program, altered).values[:, shown]
        effects.append(_Effect(columns[index], settings, values.reshape(len(settings), -1, len(shown)).mean(axis=1)))
    title, labels = target.name, [""]
    if isinstance(target, ClassTarget) and len(shown) > 1:
        title, labels = "Probability", [str(target.labels[position]) for position in shown]
    elif isinstance(target, ClassTarget):
        title = f"Probability of {target.labels[shown[0]]}"
    average = float(run(program, rows).values[:, shown[0]].mean())
    quantity = _Quantity(title, labels, extent(average, *(effect.means for effect in effects)), average)
    return [(_curves if _is_continuous(effect.column) else _bars)(effect, quantity) for effect in effects]


def _is_continuous(column: Column) -> bool:
    return isinstance(column, NumberColumn) and not column.boolean


def _settings(column: Column, values: Floats) -> Floats:
    """The values to try. Missing is the last of them, if it occurs."""
    if not isinstance(column, NumberColumn):
        counts = np.bincount(values.astype(np.intp), minlength=column.unseen_code)[: column.unseen_code]
        codes = np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]
        return np.sort(codes[(codes != column.missing_code) | (counts[codes] > 0)]).astype(float)
    known = values[(values >= column.low) & (values <= column.high)]
    settings = np.array([0.0, 1.0]) if column.boolean else np.unique(known)
    if not 1 < len(settings) <= POINTS:
        low, high = np.quantile(known, (0.01, 0.99)) if len(known) else (0, 0)
        settings = np.linspace(low, high, POINTS) if low < high else np.linspace(column.low, column.high, POINTS)
    return np.append(settings, np.nan) if np.isnan(values).any() else settings


def _curves(effect: _Effect, quantity: _Quantity) -> Plot:
    known, lone = ~np.isnan(effect.settings), len(quantity.labels) == 1
    series = [
        Series("marked" if lone and known.sum() < POINTS else "line", effect.settings[known], means, colour, label)
        for colour, (means, label) in enumerate(zip(effect.means[known].T, quantity.labels, strict=True))
    ]
    caption = f"When it is missing: {figure(effect.means[-1, 0])}." if lone and not known.all() else ""
    return Plot(effect.column.name, caption, (effect.column.name, quantity.title), series, quantity.scale)


def _bars(effect: _Effect, quantity: _Quantity) -> Bars:
    column = effect.column
    names = dict(enumerate(column.level_names if isinstance(column, CategoryColumn) else ("false", "true")))
    levels = [names.get(code, "(missing)") for code in effect.settings.tolist()]
    if len(quantity.labels) > 1:
        bars = [
            Bar(level, list(zip(ends - means, ends, range(len(means)), strict=True)))
            for level, means, ends in zip(levels, effect.means, effect.means.cumsum(axis=1), strict=True)
        ]
        return Bars(column.name, "Each class's probability.", bars, list(enumerate(quantity.labels)))
    middle, *places = np.interp([quantity.average, *effect.means[:, 0]], quantity.scale, (0, 1)).tolist()
    bars = [
        Bar(level, [(min(middle, place), max(middle, place), int(place < middle))], figure(mean))
        for level, place, mean in zip(levels, places, effect.means[:, 0].tolist(), strict=True)
    ]
    return Bars(column.name, f"{quantity.title}, above or below the average of {figure(quantity.average)}.", bars)
