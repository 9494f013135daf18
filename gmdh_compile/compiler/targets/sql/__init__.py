"""The SQL target: one SELECT over the user's table, or a view of it, in any of six dialects.

A program is cut into stages (stages.py), each stage is written as a SELECT (query.py), and the dialect chains
them in the way that its engine runs well (dialects/).
"""

from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.compiler.rendering import describe, describe_column, options_marker, quote_for_comment, render
from gmdh_compile.compiler.targets.sql.dialects import DIALECTS
from gmdh_compile.compiler.targets.sql.names import Names
from gmdh_compile.compiler.targets.sql.query import write_query
from gmdh_compile.network.columns import ClassTarget
from gmdh_compile.network.model import Model


def generate(model: Model, options: ExportOptions) -> dict[str, bytes]:
    program, dialect = lower(model.network), DIALECTS[options.dialect]
    names = Names(model, options)
    query = write_query(program, names, dialect)
    content = render(
        "sql/model.sql.j2",
        description=describe(model),
        dialect=dialect,
        table=".".join(map(quote_for_comment, names.table)),
        columns=map(describe_column, program.columns),
        kept=list(map(quote_for_comment, names.kept.values())),
        classes=isinstance(program.target, ClassTarget),
        file=f"{options.name}.sql",
        marker=options_marker(options),
        settings=dialect.settings(query),
        create_view=names.create_view,
        query=query,
    )
    return {f"{options.name}.sql": content}
