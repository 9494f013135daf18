"""Models whose columns, categories and labels have awkward names, for Hypothesis."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from gmdh_compile.network.columns import PADDING, ClassTarget, TextCategories
from tests.support.networks import model_of, random_model

AWKWARD = [
    *(" ", "a b", "a.b", "a_b", "A_B", "'", '"', '"""', "`", "\\", "\\n", "\n", "\r", "\u2028", "\t", "%s", "?"),
    *(
        "*/",
        "/*",
        "--",
        "#",
        "{{",
        "{% if %}",
        "{0}",
        "${x}",
        "??/",
        "??=",
        "coding: rot13",
        "gmdh-compile options: {}",
    ),
    *("select", "class", "int", "None", "NA", "1", "名前", "Ünï", "עברית", "😀", "x" * 200),
    *("prediction", "prediction_", "probabilities", "unfamiliar", "input", "row", "N", "v0", "t0", "c0"),
]
FRAGMENTS = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1, max_size=4)
NAMES = st.lists(FRAGMENTS, min_size=1, max_size=2).map("".join)
WORDS = NAMES.filter(lambda word: word.strip(PADDING))


def quick(examples):
    return settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )


def named_model(names, words, labels):
    """A classifier of six columns, whose target takes the last of the seven names. One column has the four words."""
    network = random_model(0, neurons=3, classes=len(labels), numbers=3).network
    columns = [replace(column, name=name) for column, name in zip(network.columns, names[:-1], strict=True)]
    levels = (tuple(words[:2]), (words[2],), (words[3],))
    columns = [replace(c, levels=levels) if isinstance(c, TextCategories) else c for c in columns]
    return model_of(replace(network, columns=tuple(columns), target=ClassTarget(names[-1], tuple(sorted(labels)))))


NAME_LISTS = (
    st.lists(NAMES, min_size=7, max_size=7, unique=True),
    st.lists(WORDS, min_size=4, max_size=4, unique=True),
    st.lists(WORDS, min_size=2, max_size=3, unique=True),
)
named_models = st.builds(named_model, *NAME_LISTS)
