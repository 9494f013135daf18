"""How numbers, users' names and operations are spelled, in plain text and in LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gmdh_compile.compiler.rendering import quote_for_comment
from gmdh_compile.network.columns import Label

Equation = tuple[str, str]

# Categories such as `1st` and `Very Good` need no quotes. One that could be read as a number or a boolean does.
_PLAIN_CATEGORY = re.compile(r"(?!(true|false|[\d_.]+(e-?[\d_]+)?)$)\w+([ ./-]\w+)*", re.IGNORECASE)
_LATEX_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "-": "{-}"}
)


@dataclass(frozen=True)
class Text:
    """Numbers are exact, or rounded to `digits` significant digits."""

    digits: int | None = None
    times = "*"

    def number(self, value: float, extra_digits: int = 0) -> str:
        exact = repr(float(value) + 0.0).removesuffix(".0")
        if self.digits is None:
            return exact
        rounded = f"{value:#.{self.digits + extra_digits}g}".replace(".e", "e").removesuffix(".")
        if "e+" in rounded and abs(value) < 1e7:
            rounded = str(round(value))
        return min(exact, rounded, key=len)

    def literal(self, text: str) -> str:
        """Characters that stand for themselves."""
        return text

    def name(self, name: str) -> str:
        return self.literal(name if name.isidentifier() and name.isprintable() else quote_for_comment(name))

    def category(self, name: str, spellings: Sequence[Label]) -> str:
        return self.name(name) + self.literal("{" + "|".join(map(_label, spellings)) + "}")

    def call(self, function: str, *arguments: str) -> str:
        return f"{function}({', '.join(arguments)})"

    def power(self, base: str, exponent: int) -> str:
        return f"{base}^{exponent}"

    def sum(self, signed_terms: Sequence[str]) -> str:
        return " ".join(signed_terms)

    def document(self, notes: Sequence[str], sections: Sequence[Sequence[Equation]]) -> str:
        blocks = [[f"# {note}" for note in notes]]
        blocks += [[f"{left} = {right}" for left, right in section] for section in sections]
        return "\n\n".join("\n".join(block) for block in blocks)


class Latex(Text):
    """An `align*` environment of the package amsmath."""

    times = r" \cdot "
    TERMS_PER_LINE = 3

    def number(self, value: float, extra_digits: int = 0) -> str:
        digits, _, exponent = super().number(value, extra_digits).partition("e")
        return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits

    def literal(self, text: str) -> str:
        return rf"\text{{{text.translate(_LATEX_ESCAPES)}}}"

    def call(self, function: str, *arguments: str) -> str:
        return super().call(rf"\operatorname{{{function}}}", *arguments)

    def power(self, base: str, exponent: int) -> str:
        return f"{base}^{{{exponent}}}"

    def sum(self, signed_terms: Sequence[str]) -> str:
        starts = range(0, len(signed_terms), self.TERMS_PER_LINE)
        return " \\\\\n  &\\quad ".join(" ".join(signed_terms[k : k + self.TERMS_PER_LINE]) for k in starts)

    def document(self, notes: Sequence[str], sections: Sequence[Sequence[Equation]]) -> str:
        # A comment is not typeset, so the sign must say that the numbers are rounded.
        sign = "=" if self.digits is None else r"\approx"
        body = " \\\\\n".join(f"{left} &{sign} {right}" for section in sections for left, right in section)
        return "\n".join([*(f"% {note}" for note in notes), r"\begin{align*}", body, r"\end{align*}"])


def _label(label: Label) -> str:
    if isinstance(label, str):
        return label if _PLAIN_CATEGORY.fullmatch(label) else quote_for_comment(label)
    return repr(label).lower().removesuffix(".0")
