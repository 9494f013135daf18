"""Names are data: each gives the right answers on the real engine, or is refused by name."""

import pytest
from hypothesis import given
from msgspec.structs import replace

from gmdh_compile.compiler.export import generate
from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import PADDING, ClassTarget, TextCategories
from tests.support.names import AWKWARD, NAME_LISTS, named_model, quick
from tests.support.networks import model_of, random_model, random_rows

PLAIN_NAMES = ["a", "b", "c", "d", "e", "f", "y"]
OUR_ALIASES = ["t", "T_", "s", "s0", "s1", "v", "v1", "v2__", "k0", "vr0", "w", "dummy", "value", "t.v0", "rowid"]


def test_drawn_names(db):
    """A refused name gives way to a plain one, so that every draw ends with its other names on the engine."""

    @quick({"spark": 5, "clickhouse": 12, "duckdb": 20}.get(db.dialect, 30))
    @given(*NAME_LISTS)
    def check(names, words, labels):
        spare = iter(f"plain {k}" for k in range(len(names) + len(labels)))
        while True:
            model = named_model(names, words, labels)
            try:
                db.check(model, random_rows(model, 0, 30), keep=[names[0]], table=names[-1] + "_")
                return
            except InputError as refusal:
                in_query = [(names, k, name) for k, name in enumerate(names[:-1])]
                in_query += [(names, -1, part) for part in (names[-1] + "_", *(names[-1] + "_").split("."))]
                in_query += [(labels, k, f"probability_{label}") for k, label in enumerate(labels)]
                drawn, k = next((drawn, k) for drawn, k, name in in_query if repr(name) in str(refusal))
                drawn[k] = next(spare)

    check()


def test_every_awkward_name_at_once(db):
    def allowed(name):
        try:
            return bool(db.sql(named_model([name, *PLAIN_NAMES[1:]], "wxyz", "ab"), keep=[name]))
        except InputError:
            return False

    names = [name for name in [*AWKWARD, *OUR_ALIASES, "true", "\r\n;"] if name != "A_B" and allowed(name)]
    assert len(names) > len(AWKWARD)
    network = random_model(0, neurons=2, numbers=len(names), categories=False).network
    columns = [replace(column, name=name) for column, name in zip(network.columns, names, strict=True)]
    model = model_of(replace(network, columns=tuple(columns)))
    db.check(model, random_rows(model, 0, 10), keep=[*names, "key's"], table="s0")

    words = [word for word in [*AWKWARD, "a\r\nb", "\x1a", "\U000e0001"] if word.strip(PADDING)]
    network = random_model(0, neurons=2, classes=12).network
    levels = (tuple(words[0::3]), tuple(words[1::3]), tuple(words[2::3]))
    columns = [replace(c, levels=levels) if isinstance(c, TextCategories) else c for c in network.columns]
    target = ClassTarget(
        "y", tuple(sorted(f"{word}." for word in [" ", "a.b", "--", "*/", "{{", *"'\"`\\名", "%s", "\r\n"]))
    )
    model = model_of(replace(network, columns=tuple(columns), target=target))
    db.check(model, random_rows(model, 0, 300))


def test_a_kept_column_gives_way_to_an_output(workbench_for):
    db = workbench_for("duckdb")
    types = {"id": "integer", "n0": "double", "Prediction": "integer", "input_Prediction": "integer"}
    query = db.sql(
        random_model(0, numbers=1, categories=False), table=db.new_table(types, [(0, 1, 2, 3)]), keep=list(types)[2:]
    )
    result = db.execute(query)
    assert result.names == ["input_input_Prediction", "input_Prediction", "prediction", "unfamiliar"]
    assert result.rows[0][:2] == (2, 3)


@pytest.mark.parametrize(
    ("dialect", "names", "words", "labels", "message"),
    [
        ("postgres", ["é" * 32], "wxyz", "ab", "longer than 63 bytes"),
        ("postgres", [], "wxyz", ["a", "x" * 52], "'probability_xxx"),
        ("postgres", [], ["a\0", *"xyz"], "ab", r"category or class 'a\\x00'"),
        ("mariadb", ["😀"], "wxyz", "ab", "'😀', since it has a character beyond U.FFFF"),
        ("mariadb", ["age "], "wxyz", "ab", "'age ', since it ends in a space"),
        ("sqlite", ["age", "AGE"], "wxyz", "ab", "cannot tell the column 'AGE' from 'age'"),
        ("duckdb", [], "wxyz", "aA", "'probability_a' from 'probability_A'"),
        ("spark", ["${env:HOME}"], "wxyz", "ab", "starts a variable"),
    ],
)
def test_what_an_engine_cannot_represent_is_refused_by_name(dialect, names, words, labels, message):
    model = named_model([*names, *PLAIN_NAMES[len(names) :]], words, labels)
    with pytest.raises(InputError, match=message):
        generate(model, "sql", ExportOptions(dialect=dialect))
