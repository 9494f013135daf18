"""Evaluates printed equations on one row, knowing only what their legend says. It uses nothing of the package."""

import json
import math
import re

STRING = r'"(?:[^"\\]|\\.)*"'
NAME = rf"(?:{STRING}|[^\W\d]\w*)"
TOKEN = re.compile(
    rf"""(?P<number>\d[\d.]*(?:e[-+]?\d+)?)
    |(?P<node>(?:[NSE]|Z\d*)\((?:{STRING}|\w+)\))
    |(?P<function>\w+\()
    |(?P<category>(?P<column>{NAME})\{{(?P<labels>(?:{STRING}|[^"}}])*)\}})
    |(?P<name>{NAME})
    |(?P<sign>[-+*/^(),\ ])""",
    re.VERBOSE,
)


def is_missing(value):
    return value is None or value == "" or value != value


FUNCTIONS = {
    "clamp": lambda x, low, high: min(max(x, low), high),
    "fill": lambda x, value: value if is_missing(x) else x,
    "missing": is_missing,
    "exp": math.exp,
    "log": math.log,
    "max": max,
}


def _name(text):
    return json.loads(text) if text.startswith('"') else text


def _labels(text):
    words = re.findall(rf"{STRING}|[^|]+", text)
    return [
        json.loads(word) if re.fullmatch(rf"{STRING}|true|false|-?[\d.]+(e[-+]\d+)?", word) else word for word in words
    ]


def evaluate(text, row):
    """The values that the lines define: a name's under itself, and a class's under (target, label)."""
    values, defined = dict(row), {}
    for line in text.split("\n"):
        if not line or line.startswith("#"):
            continue
        left = TOKEN.match(line)
        right = line[left.end() :]
        assert right.startswith(" = "), line
        tokens = list(TOKEN.finditer(right[3:]))
        assert "".join(token[0] for token in tokens) == right[3:], line
        value = eval(
            "".join(_as_python(token, values, defined) for token in tokens),
            {"nan": math.nan, "inf": math.inf} | FUNCTIONS,
        )
        if left["category"]:
            defined[_name(left["column"]), *_labels(left["labels"])] = value
        elif left["node"]:
            defined[left["node"],] = value
        else:
            values[_name(left["name"])] = defined[_name(left["name"])] = value
    return defined


def _as_python(token, values, defined):
    if token["node"]:
        return f"({defined[token['node'],]!r})"
    if token["category"]:
        return str(values[_name(token["column"])] in _labels(token["labels"]))
    if token["name"]:
        return f"({values[_name(token['name'])]!r})"
    return token[0].replace("^", "**")
