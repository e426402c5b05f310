"""Model files: STEM.psdd with STEM.vtree beside it, a mixture in STEM.zip, or a network in STEM.bif."""

import json
import zlib
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np

from psdd_core import limits
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.mixture import Mixture, Psdd
from psdd_core.circuit.vtree import Vtree
from psdd_core.errors import PsddError
from psdd_core.files.formats import is_bif, naming_formats
from psdd_core.files.psdd import ROUNDING, psdd_text, read_psdd
from psdd_core.files.records import read_names
from psdd_core.files.text import Location, decode, destination, open_zip, read_bytes, write_whole
from psdd_core.files.vtree import read_vtree, vtree_text
from psdd_core.logic.names import listed

MANIFEST = "mixture.json"
FORMAT = 1
"""The version of the manifest's format."""
SUFFIXES = (".psdd", ".vtree", ".zip", ".bif")


def load_model(path: Location, vtree: Location | Vtree | None = None) -> Psdd:
    """The model saved at `path`, in any format that `read_model` reads.

    A circuit's vtree is the one given, or else the .vtree beside it, or else worked out from the circuit.
    """
    path = Path(path)
    files = {path.name: read_bytes(path)}
    if isinstance(vtree, Vtree):
        return read_model(files, vtree)
    vtree_path = Path(vtree or path.with_suffix(".vtree"))
    if path.suffix.lower() not in (".zip", ".bif") and (vtree or vtree_path.is_file()):
        name = vtree_path.name if vtree_path.suffix.lower() == ".vtree" else f"{vtree_path.name}.vtree"
        files[name] = read_bytes(vtree_path)
    return read_model(files)


def read_model(files: Mapping[str, bytes], vtree: Vtree | None = None) -> Psdd:
    """The model in `files`, which maps each file's name to its contents.

    The files may be a .psdd with or without its .vtree, a mixture's files, a .bif, or a .zip of those.
    """
    if len(files) == 1 and (archives := _ending(files, ".zip")):
        files = _unzipped(files[archives[0]], archives[0])
    if manifests := _ending(files, MANIFEST):
        return _mixture(files, manifests[0])
    vtrees = _ending(files, ".vtree")
    models = _ending(files, ".psdd") + _ending(files, ".bif") or [n for n in files if n not in vtrees]
    with naming_formats(files, "model"):
        if len(models) != 1 or len(vtrees) > 1:
            raise PsddError(
                "Expected one .psdd file, with its .vtree if it has one, a mixture's .zip, or a .bif. "
                f"Found {listed(list(files)) or 'nothing'}."
            )
        name, data = models[0], files[models[0]]
        if is_bif(name, data):
            return _network_circuit(name, data)
        if vtree:
            return read_psdd(decode(data, name), vtree, name)
        return _circuit((name, data), (vtrees[0], files[vtrees[0]]) if vtrees else None)


def save_model(model: Psdd, stem: Location) -> list[Path]:
    """Write the model's files, and return their paths."""
    paths = model_paths(stem, isinstance(model, Mixture))
    write_whole(dict(zip(paths, model_files(model).values(), strict=True)))
    return paths


def model_paths(stem: Location, mixture: bool) -> list[Path]:
    """The paths that a model is saved to. If `stem` ends as a model's file does, that ending is replaced."""
    path = destination(stem, "mixture" if mixture else "circuit")
    name = path.stem if path.suffix.lower() in SUFFIXES else path.name
    return [path.with_name(name + suffix) for suffix in ([".zip"] if mixture else [".psdd", ".vtree"])]


def model_files(model: Psdd, stem: str = "circuit") -> dict[str, bytes]:
    """The model's files, by name. A model that is too large to be read again is refused."""
    if isinstance(model, Circuit):
        limits.check(model.size, limits.CIRCUIT_ELEMENTS, "The circuit", "elements")
        limits.check(len(model.variables), limits.VARIABLES, "The circuit", "variables")
        psdd = psdd_text(model).encode()
        limits.check(psdd.count(b"\n"), limits.CIRCUIT_LINES, "The circuit's file", "lines")
        limits.check(len(psdd), limits.FILE_BYTES, "The circuit's file", "bytes")
        return {f"{stem}.psdd": psdd, f"{stem}.vtree": vtree_text(model.vtree).encode()}
    limits.check(len(model.members), limits.MIXTURE_MEMBERS, "The mixture", "members")
    members = [
        {"psdd": f"{i}.psdd", "vtree": f"{i}.vtree", "weight": float(w)} for i, w in enumerate(model.weights)
    ]
    files = {MANIFEST: json.dumps({"format": FORMAT, "members": members}, indent=1).encode()}
    for i, member in enumerate(model.members):
        files |= model_files(member, str(i))
    limits.check(sum(map(len, files.values())), limits.UNPACKED_BYTES, "The mixture", "bytes unpacked")
    return {f"{stem}.zip": zipped(files)}


def zipped(files: Mapping[str, bytes]) -> bytes:
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for name, data in files.items():
            # The entries have no dates, so that the same model always gives the same bytes.
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED, 1)
    return buffer.getvalue()


def _unzipped(data: bytes, name: str) -> dict[str, bytes]:
    files = {}
    with open_zip(data, name) as archive:
        for entry in archive.infolist():
            # Other compression methods, or a read without a size, could unpack more than the entry states.
            if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise PsddError(f"{name} is not compressed in the usual way. Zip it again with Deflate.")
            try:
                with archive.open(entry) as file:
                    files[entry.filename] = file.read(entry.file_size + 1)
            except (BadZipFile, EOFError, OverflowError, RuntimeError, ValueError, zlib.error):
                raise PsddError(f"{name} is damaged, or has a password.") from None
    return files


def _ending(files: Mapping[str, bytes], ending: str) -> list[str]:
    return [name for name in files if name.lower().endswith(ending) and not name.startswith("__MACOSX/")]


def _network_circuit(name: str, data: bytes) -> Circuit:
    # These are imported late, because their libraries would slow down the opening of every other model.
    from psdd_core.files.bif import read_bif
    from psdd_core.networks.conversion import to_circuit

    return to_circuit(read_bif(decode(data, name), name))


def _circuit(psdd: tuple[str, bytes], vtree: tuple[str, bytes] | None) -> Circuit:
    """Read a circuit from (name, contents) pairs. If only the .vtree is at fault, the error says so."""
    text = decode(psdd[1], psdd[0])
    if vtree is None:
        return read_psdd(text, None, psdd[0])
    try:
        return read_psdd(text, read_vtree(decode(vtree[1], vtree[0]), vtree[0]), psdd[0])
    except PsddError as error:
        try:
            alone = read_psdd(text, None, psdd[0])
        except PsddError:
            raise error from None
        # A .psdd that is cut short may still be a smaller circuit. Only its names show that it is whole.
        if read_names(text, psdd[0]) != alone.variables:
            raise
        raise PsddError(
            f"{error} The circuit in {psdd[0]} is intact, so {vtree[0]} is damaged or belongs to another. "
            f"Delete {vtree[0]}, or open {psdd[0]} without it: the vtree is then worked out from the circuit."
        ) from None


def _mixture(files: Mapping[str, bytes], manifest: str) -> Mixture:
    entries, weights = _manifest(decode(files[manifest], MANIFEST))
    paths = [[str(PurePosixPath(manifest).parent / name) for name in entry] for entry in entries]
    if absent := [name for pair in paths for name in pair if name not in files]:
        raise PsddError(f"{MANIFEST} lists files that are not there: {listed(absent)}.")
    # The manifest may list a file many times, so the archive's size does not bound the mixture's.
    limits.check(
        sum(len(files[name]) for pair in paths for name in pair),
        limits.UNPACKED_BYTES,
        "The mixture",
        "bytes",
    )
    members = tuple(_circuit((psdd, files[psdd]), (vtree, files[vtree])) for psdd, vtree in paths)
    error = abs(sum(weights) - 1)  # Weights that were rounded when they were saved are normalised again.
    return Mixture(members, np.array(weights) / (sum(weights) if 1e-12 < error <= ROUNDING else 1))


def _manifest(text: str) -> tuple[list[tuple[str, str]], list[float]]:
    """Each member's .psdd and .vtree, and the members' weights."""
    limits.check(len(text), 1_000 * limits.MIXTURE_MEMBERS, MANIFEST, "characters")
    try:
        content = json.loads(text, parse_int=float)
    except (ValueError, RecursionError) as error:
        raise PsddError(f"{MANIFEST} is not JSON: {error}.") from None
    match content:
        case {"format": version, "members": list(members)} if version == FORMAT:
            limits.check(len(members), limits.MIXTURE_MEMBERS, "The mixture", "members")
        case _:
            raise PsddError(f'{MANIFEST} must hold "format": {FORMAT} and a list of "members".')
    entries, weights = [], []
    for number, member in enumerate(members, 1):
        match member:
            case {"psdd": str(psdd), "vtree": str(vtree), "weight": float(weight)}:
                entries.append((psdd, vtree))
                weights.append(weight)
            case _:
                raise PsddError(f'Member {number} in {MANIFEST} needs a "psdd", a "vtree" and a "weight".')
    return entries, weights
