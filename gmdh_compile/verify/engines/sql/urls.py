"""The URL of a user's server. No message made here or from here holds its password."""

from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from gmdh_compile.compiler.options import DialectName
from gmdh_compile.errors import InputError

SCHEMES: dict[str, DialectName] = {
    "postgresql": "postgres",
    "postgres": "postgres",
    "mariadb": "mariadb",
    "mysql": "mariadb",
}
FORM = "postgresql://USER:PASSWORD@HOST:PORT/DATABASE, or the same with mariadb://"


@dataclass(frozen=True)
class Address:
    dialect: DialectName
    # Those of user, password, host, port and database that the URL gives, and its query parameters.
    settings: dict[str, str] = field(repr=False)

    def censored(self, message: str) -> str:
        for name, secret in self.settings.items():
            if "password" in name:
                message = message.replace(secret, "***")
        return message


def parse_url(url: str) -> Address:
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        parts = None
    # A raw / ? or # in a password would spill the rest of it into parts that servers quote in their errors.
    if parts is None or "@" in parts.path + parts.query + parts.fragment or parts.fragment:
        raise InputError(f"the database URL is malformed: write {FORM}, with / ? # @ in names as %2F %3F %23 %40")
    # SQLAlchemy's URLs name a driver after a plus.
    dialect = SCHEMES.get(parts.scheme.partition("+")[0])
    if dialect is None:
        raise InputError(f"a database URL is {FORM}; the other dialects are checked without a server")
    given = {
        "user": parts.username,
        "password": parts.password,
        "host": parts.hostname,
        "port": port and str(port),
        "database": parts.path.removeprefix("/"),
    }
    settings = {name: unquote(value) for name, value in given.items() if value}
    return Address(dialect, settings | dict(parse_qsl(parts.query)))


def dialect_of(database_url: str) -> DialectName:
    return parse_url(database_url).dialect
