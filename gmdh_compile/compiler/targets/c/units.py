"""How 32-bit code holds each column and the answer: as (value - offset) * scale."""

import math
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from gmdh_compile.compiler.offsets import extent, offset_for, offsets, shifted
from gmdh_compile.compiler.options import Precision
from gmdh_compile.network.columns import Column, NumberColumn, NumberTarget, NumericCategories, Target, TextCategories
from gmdh_compile.network.encodings import NUMBER_ENCODINGS, POSITION_PARAMS
from gmdh_compile.network.graph import Feature, Network

# In fixed point, values stay below this. The rest of an int32_t is left for those out of range.
FULL_SCALE = 10**9
# The power of the column's unit in the parameter after an encoding's positions.
UNIT_POWER = {"scaled": -1, "squashed": 1}


@dataclass(frozen=True)
class Unit:
    offset: float = 0.0
    # A power of ten, so that decimal readings stay exact.
    scale: float = 1.0


@dataclass(frozen=True)
class Units:
    inputs: tuple[Unit, ...]
    output: Unit


def allowed_error(target: Target) -> float:
    """How far 32-bit code may stray, in the answer's own units."""
    return 0.001 * target.spread if isinstance(target, NumberTarget) else 0.002


def choose_units(network: Network, precision: Precision) -> Units:
    target = network.target
    if precision == "float64":
        return Units((Unit(),) * len(network.columns), Unit())
    shifts = offsets(network)
    low, high = (target.low, target.high) if isinstance(target, NumberTarget) else (0.0, 1.0)
    offset = offset_for(low, high)
    if precision == "float32":
        return Units(tuple(map(Unit, shifts)), Unit(offset))
    inputs = tuple(
        Unit() if isinstance(column, TextCategories) else _unit(extent(column), shift)
        for column, shift in zip(network.columns, shifts, strict=True)
    )
    bounds = network.head.bounds if network.head.link == "none" else None
    return Units(inputs, _unit(bounds or (low, high), offset))


def _unit(bounds: tuple[float, float], offset: float) -> Unit:
    size = max(abs(bound - offset) for bound in bounds) or 1.0
    return Unit(offset, float(f"1e{min(300, math.floor(math.log10(FULL_SCALE) - math.log10(size)))}"))


def in_units(network: Network, units: Units, precision: Precision) -> Network:
    """The network that reads columns in these units. Its answer has the offset taken off, but is not yet scaled."""
    network = shifted(network, [unit.offset for unit in units.inputs], units.output.offset)
    if precision != "fixed":
        return network
    columns = tuple(_scaled_column(c, unit.scale) for c, unit in zip(network.columns, units.inputs, strict=True))
    features = tuple(_scaled_feature(feature, units.inputs[feature.column].scale) for feature in network.features)
    return replace(network, columns=columns, features=features)


def _scaled_column(column: Column, scale: float) -> Column:
    if isinstance(column, NumberColumn):
        # Outwards, so that the ends of the range stay familiar however the caller rounds them.
        return replace(column, low=float(math.floor(column.low * scale)), high=float(math.ceil(column.high * scale)))
    if isinstance(column, NumericCategories):
        return replace(column, levels=tuple(np.rint(np.multiply(column.levels, scale)).tolist()))
    return column


def _scaled_feature(feature: Feature, scale: float) -> Feature:
    if feature.encoding not in NUMBER_ENCODINGS or not feature.params:
        return feature
    positions, (factor, *rest) = feature.params[:POSITION_PARAMS], feature.params[POSITION_PARAMS:]
    params = (*(position * scale for position in positions), factor * scale ** UNIT_POWER[feature.encoding], *rest)
    return replace(feature, params=params)
