"""The versioned JSON file that stores a model."""

from codecs import BOM_UTF8
from pathlib import Path

import msgspec

from gmdh_compile.errors import InputError
from gmdh_compile.network.model import Model
from gmdh_compile.network.validation import InvalidModelError, validate

FORMAT, VERSION = "gmdh-compile", 1
MAX_MEGABYTES = 256
MAX_BYTES = MAX_MEGABYTES * 10**6
TOO_LARGE = f"it is larger than the limit of {MAX_MEGABYTES} MB"


class _Envelope(msgspec.Struct):
    """What every version of the file has. The model is left unread until the version is known."""

    format: str = ""
    version: int = 0
    model: msgspec.Raw = msgspec.Raw(b"null")


def serialise(model: Model) -> bytes:
    """The file's contents. Floats are written in the shortest form that reads back exactly."""
    document = {"format": FORMAT, "version": VERSION, "model": model}
    content = msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"
    try:
        _parse(content)
    except InvalidModelError as error:
        raise InputError(f"the model cannot be saved, because it could not be loaded again: {error}") from None
    return content


def read_model(path: Path) -> Model:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InvalidModelError(TOO_LARGE)
        with path.open("rb") as file:
            # A pipe has no size to ask for.
            return _parse(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise InputError(f"cannot read the model file {str(path)!r}: {error.strerror}") from None
    except InvalidModelError as error:
        raise InputError(f"{str(path)!r} is not a usable model file: {error}") from None


def _parse(content: bytes) -> Model:
    if len(content) > MAX_BYTES:
        raise InvalidModelError(TOO_LARGE)
    content = content.removeprefix(BOM_UTF8)
    try:
        envelope = msgspec.json.decode(content, type=_Envelope) if content.lstrip()[:1] == b"{" else _Envelope()
        if envelope.format != FORMAT:
            raise InvalidModelError("give the .json file that `fit`, `build` or `save` wrote")
        if envelope.version != VERSION:
            remedy = "; upgrade gmdh-compile" if envelope.version > VERSION else ""
            raise InvalidModelError(f"it has format version {envelope.version}, and this reads {VERSION}{remedy}")
        model = msgspec.json.decode(envelope.model, type=Model)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        # The message may quote the file, line breaks and all.
        raise InvalidModelError(f"it is damaged ({' '.join(str(error).split())[:200]})") from None
    validate(model)
    return model
