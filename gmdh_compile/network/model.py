"""A network together with what is known about its training. It never holds rows."""

from msgspec import Struct

from gmdh_compile.network.graph import Network

Setting = str | bool | int | float | tuple[str, ...] | None


class Layer(Struct, frozen=True, forbid_unknown_fields=True):
    """One round of growth. Errors are root mean squares, of the target or of the class indicators."""

    candidates: int
    neurons: int
    training_error: float
    control_error: float | None


class LeftOut(Struct, frozen=True, forbid_unknown_fields=True):
    """A column that training did not use. Identifiers are kept by default in the output of predictions."""

    name: str
    reason: str
    identifier: bool = False


class Holdout(Struct, frozen=True, forbid_unknown_fields=True):
    """Which rows are set aside: a seeded share of the row numbers, with exceptions for rare classes and repeats."""

    fraction: float
    seed: int
    spared: tuple[int, ...] = ()
    added: tuple[int, ...] = ()


class Evaluation(Struct, frozen=True, forbid_unknown_fields=True):
    """Metrics on held-out rows, for the network and for a linear model fitted to the same training rows.

    With `refitted`, they describe a trial fit, and the delivered network was then fitted on all rows.
    """

    holdout: Holdout
    rows: int
    metrics: dict[str, float]
    baseline: dict[str, float]
    refitted: bool


class Training(Struct, frozen=True, forbid_unknown_fields=True):
    method: str
    settings: dict[str, Setting]
    seed: int
    rows: int
    # Every input column offered, in order, since an array's columns are matched by position.
    offered: tuple[str, ...]
    named_columns: bool
    fingerprint: str
    left_out: tuple[LeftOut, ...] = ()
    history: tuple[Layer, ...] = ()
    importances: dict[str, float] = {}
    outlier_rows: tuple[int, ...] = ()
    evaluation: Evaluation | None = None


class Model(Struct, frozen=True, forbid_unknown_fields=True):
    network: Network
    training: Training
