"""MariaDB."""

from gmdh_compile.compiler.targets.sql.dialects.base import NUMBER_PATTERN, PADDING_PATTERN, Dialect

MAX_NAME_LENGTH = 64


class MariaDB(Dialect):
    title = "MariaDB"
    client = "mariadb --default-character-set=utf8mb4 DATABASE <"

    quote = "`"
    max_columns = 4096
    # A WITH clause holds 64, and the results take one.
    max_stages = 63

    def fold(self, name: str) -> str:
        return "".join(char.lower()[0] for char in name)

    def flaw_in_name(self, name: str) -> str | None:
        if len(name) > MAX_NAME_LENGTH:
            return f"it is longer than {MAX_NAME_LENGTH} characters"
        if name[-1:].isspace() and name[-1].isascii():
            return "it ends in a space"
        if any(ord(char) > 0xFFFF for char in name):
            return "it has a character beyond U+FFFF"
        return super().flaw_in_name(name)

    def flaw_in_heading(self, name: str) -> str | None:
        return "it would lose its first character" if name[0] <= " " or name[0] == "\x7f" else self.flaw_in_name(name)

    def string(self, text: str) -> str:
        if text.isascii() and text.isprintable() and "\\" not in text:
            return super().string(text)
        # Hexadecimal means the same under every SQL mode and connection character set.
        return f"_utf8mb4 X'{text.encode().hex()}'"

    def text(self, cell: str) -> str:
        return f"CONVERT({cell} USING utf8mb4) COLLATE utf8mb4_nopad_bin"

    def trim(self, text: str) -> str:
        return f"regexp_replace({text}, {self.string(PADDING_PATTERN)}, '')"

    def is_boolean(self, cell: str) -> str:
        # Its booleans are numbers or bits. Only a number is as coercible as 0, and no text has one hexadecimal digit.
        return f"(coercibility({cell}) = coercibility(0) OR hex({cell}) IN ('0', '1'))"

    def plain_number(self, cell: str, zero_to_one: bool) -> tuple[str, str]:
        return self.is_boolean(cell), self.double(cell)

    def parse_number(self, word: str, complaint: str) -> str:
        # It has no infinity, but reads a huge exponent as the largest double.
        value = self.double(f"regexp_replace({word}, 'inf.*', '1e308')")
        # A query cannot raise an error of its own, but the error for an overflow quotes the expression.
        return f"CASE WHEN {word} REGEXP '{NUMBER_PATTERN}' THEN {value} ELSE exp(999 + length({complaint})) END"

    def barrier(self, n_columns: int) -> str:
        return f" UNION ALL SELECT {', '.join(['NULL'] * n_columns)} FROM DUAL WHERE 0"

    def sealed(self, result: str) -> str:
        # Without its WHERE, the subquery would be unwrapped.
        return f"(SELECT {result} FROM DUAL WHERE 1)"
