"""The export command, and the export options of build and verify."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from gmdh_compile.cli.console import say, show_json
from gmdh_compile.cli.groups import flags, given
from gmdh_compile.cli.options import CodeOptions, KeepOptions
from gmdh_compile.cli.outputs import check_outputs
from gmdh_compile.compiler.export import generate
from gmdh_compile.compiler.options import TARGETS, ExportOptions, TargetName, options_by_target
from gmdh_compile.errors import InputError
from gmdh_compile.files import write_files
from gmdh_compile.network.model import Model
from gmdh_compile.network.model_file import read_model
from gmdh_compile.tables.wording import listed

ONLY_FOR: dict[str, TargetName] = {
    "self_test": "c",
    "single_input": "onnx",
    **dict.fromkeys(["dialect", "table", "schema", "view", "keep", "no_keep"], "sql"),
}


def export(
    model_file: Path, to: Sequence[str] | None, folder: Path, code: CodeOptions, kept: KeepOptions, as_json: bool
) -> None:
    targets = chosen_targets(to)
    options = export_options(targets, code, kept)
    model = read_model(model_file)
    contents = generate_all(model, targets, options)
    files = save({folder / name: content for name, content in contents.items()}, [model_file])
    known = {model.network.target.name, *model.training.offered}
    if new := [name for name in options.keep or () if name not in known]:
        say(f"The query keeps {listed(new)}, which the training table did not have; check the spelling.")
    if as_json:
        show_json({"files": files})


def chosen_targets(to: Sequence[str] | None) -> list[TargetName]:
    return [target for target in TARGETS if not to or target in to]


def export_options(targets: Sequence[TargetName], code: CodeOptions, kept: KeepOptions) -> ExportOptions:
    for name in given(code) | given(kept):
        if name in ONLY_FOR and ONLY_FOR[name] not in targets:
            raise InputError(f"{flags([name])} applies only to --to {ONLY_FOR[name]}")
    options = ExportOptions(**given(code), keep=kept.columns())
    # This refuses a precision that none of the targets has, and had better do so before a long fit.
    options_by_target(targets, options)
    return options


def generate_all(model: Model, targets: Sequence[TargetName], options: ExportOptions) -> dict[str, bytes]:
    return {
        name: content
        for target, its_options in options_by_target(targets, options).items()
        for name, content in generate(model, target, its_options).items()
    }


def save(contents: Mapping[Path, bytes], inputs: Sequence[Path | None]) -> list[str]:
    """Write the files of one folder as one set, and say so."""
    check_outputs(contents, inputs)
    write_files(contents)
    first, *others = contents
    say(f"Wrote {', '.join([str(first), *(path.name for path in others)])}")
    return list(map(str, contents))
