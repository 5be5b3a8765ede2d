"""A model bundle: one zip file with a card and the network. Nothing in it is ever unpickled."""

import hashlib
import io
import json
import zipfile
import zlib
from dataclasses import dataclass, field, replace
from importlib import resources
from pathlib import Path

from pydantic import FiniteFloat, TypeAdapter, ValidationError

from crowdgauge_engine.card import FORMAT_VERSION, Card
from crowdgauge_engine.errors import UserError, first_mistake
from crowdgauge_engine.files import write_whole

DEFAULT_MODEL, CAREFUL_MODEL = "haf-lite", "haf-dino"
AUTO_MODEL = "auto"
"""The default one, which the careful one may replace."""
SUFFIX = ".cgmodel"
_MAX_UNPACKED_MB, _MAX_CARD_MB = 250, 5
_CARD, _NETWORK, _INT8 = "card.json", "network.onnx", ("int8.xml", "int8.bin")
_RANGES, _Ranges = "int8.json", TypeAdapter(dict[str, tuple[FiniteFloat, FiniteFloat]])


@dataclass(frozen=True)
class Bundle:
    card: Card
    network_onnx: bytes = field(repr=False)
    """Its initialisers carry the names of the PyTorch parameters, so training can start from it."""
    int8_ir: tuple[bytes, bytes] | None = field(default=None, repr=False)
    """OpenVINO's XML and weights."""
    int8_ranges: dict[str, tuple[float, float]] | None = field(default=None, repr=False)
    """Instead of those, where the matrices are in 8 bits: what each product's input is rounded to."""

    def save(self, path: Path) -> None:
        members = {_CARD: self.card.model_dump_json(indent=2).encode(), _NETWORK: self.network_onnx}
        if self.int8_ir:
            members.update(zip(_INT8, self.int8_ir, strict=True))
        if self.int8_ranges:
            members[_RANGES] = _Ranges.dump_json(self.int8_ranges)
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name, member in members.items():
                archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED)
        write_whole(path, [content.getvalue()])

    def digest(self) -> str:
        return hashlib.sha256(self.network_onnx).hexdigest()


def shipped_models() -> dict[str, Path]:
    folder = Path(str(resources.files("crowdgauge_assets") / "models"))
    return {path.stem: path for path in sorted(folder.glob(f"*{SUFFIX}"))}


def load_bundle(model: str | Path = DEFAULT_MODEL) -> Bundle:
    """Open a shipped model by its name, or any other by its path."""
    shipped = shipped_models()
    path = shipped.get(DEFAULT_MODEL if model == AUTO_MODEL else str(model), Path(model))
    if not path.exists():
        raise UserError(f"Model {model} is neither a file nor a shipped model ({', '.join(shipped)}).")
    try:
        return _read(path)
    except ValidationError as error:
        raise UserError(f"Model {model} has a faulty card ({first_mistake(error)}).") from None
    except (OSError, EOFError, KeyError, TypeError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
        raise UserError(f"Model {model} is damaged, or is not a Crowdgauge {SUFFIX} file.") from None


def _read(path: Path) -> Bundle:
    # zipfile checks each member's CRC, which is what finds a damaged weight.
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_MB * 10**6:
            raise UserError(f"Model {path} unpacks to more than the limit of {_MAX_UNPACKED_MB} MB.")
        if any(
            each.filename.endswith(".json") and each.file_size > _MAX_CARD_MB * 10**6
            for each in archive.infolist()
        ):
            raise UserError(f"The card of model {path} is larger than the limit of {_MAX_CARD_MB} MB.")
        fields = json.loads(archive.read(_CARD))
        if fields["format_version"] > FORMAT_VERSION:
            raise UserError(f"Model {path} was made by a newer Crowdgauge: upgrade to open it.")
        card = Card.model_validate(fields)
        bundle = Bundle(card, archive.read(_NETWORK))
        if card.int8_count_change is None:
            return bundle
        if _RANGES in archive.namelist():
            return replace(bundle, int8_ranges=_Ranges.validate_json(archive.read(_RANGES)))
        return replace(bundle, int8_ir=(archive.read(_INT8[0]), archive.read(_INT8[1])))
