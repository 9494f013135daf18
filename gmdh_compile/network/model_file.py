"""The versioned JSON file that stores a model."""

from pathlib import Path

import msgspec

from gmdh_compile.errors import InputError
from gmdh_compile.network.model import Model

FORMAT, VERSION = "gmdh-compile", 1


def serialise(model: Model) -> bytes:
    document = {"format": FORMAT, "version": VERSION, "model": model}
    return msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"


def read_model(path: Path) -> Model:
    try:
        return msgspec.convert(msgspec.json.decode(path.read_bytes())["model"], Model)
    except msgspec.MsgspecError as error:
        raise InputError(f"{path} is not a usable model file: {error}") from None
