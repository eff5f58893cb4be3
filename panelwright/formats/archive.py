"""A whole project in one ZIP file: every version, the transcript, and each file that they name."""

import re
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path, PurePosixPath

from pydantic import ValidationError
from pydantic_core import to_json

from panelwright import limits
from panelwright.errors import Mistake, RunFailed
from panelwright.memory.migrations import FORMAT, STEPS, migrate, unpacked
from panelwright.memory.store import DATABASE, Store, check_format
from panelwright.memory.story import Story
from panelwright.memory.view import storyboard
from panelwright.values import File, file_name, files_in

_FILE = re.compile(r"pictures/[0-9a-f]{24}\.png|concepts/[0-9a-f]{24}\.safetensors")


def _named(database: sqlite3.Connection) -> list[File]:
    """Every file that any version, stored call or waiting change could ask for."""
    names = set[File]()
    for (packed,) in database.execute("SELECT story FROM revisions"):
        names.update(_FILE.findall(unpacked(packed).decode()))
    for (text,) in database.execute("SELECT result FROM calls UNION ALL SELECT changes FROM inbox WHERE NOT read"):
        names.update(_FILE.findall(text or ""))
    return sorted(names)


def _head(database: sqlite3.Connection) -> Story:
    [(packed,)] = database.execute("SELECT story FROM revisions ORDER BY id DESC LIMIT 1")
    return Story.model_validate_json(unpacked(packed))


def pack(store: Store, path: Path) -> list[str]:
    """Says what it left out. Needs no lock: files are stored before the database names them, and never change."""
    notes = []
    with closing(sqlite3.connect(":memory:")) as database, zipfile.ZipFile(path, "w") as archive:
        store.copy_to(database)
        story = _head(database)
        archive.writestr(DATABASE, database.serialize(), zipfile.ZIP_DEFLATED, 1)
        archive.writestr("storyboard.json", to_json(storyboard(story, store.status), indent=1), zipfile.ZIP_DEFLATED)
        in_use = set(files_in(story))
        for name in _named(database):
            try:
                archive.writestr(name, store.read(name))
            except RunFailed:
                if name in in_use:
                    raise
                # A fork has the revisions between its versions without their files, and that is no damage.
                notes += [f"Left out {name}, from an earlier version, which is damaged."] * (
                    store.folder / name
                ).exists()
    return notes


def check_members(archive: zipfile.ZipFile, path: Path) -> None:
    """By the sizes that it declares, past which `zipfile` never reads."""
    members = archive.infolist()
    if len(members) > limits.ARCHIVE_FILES:
        raise Mistake(f"{path} holds {len(members)} files, and the limit is {limits.ARCHIVE_FILES}.")
    for member in members:
        name = PurePosixPath(member.filename.replace("\\", "/"))
        if name.is_absolute() or ".." in name.parts or re.match("[A-Za-z]:", member.filename):
            raise Mistake(f'{path} holds "{member.filename}", which would lie outside its folder. Nothing was read.')
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & 1:
            raise Mistake(f"{path} is encrypted, or compressed in an unusual way. Save it as an ordinary ZIP file.")
    size = sum(member.file_size for member in members)
    if size > min(limits.ARCHIVE_BYTES, max(limits.SHEET_BYTES, limits.EXPANSION * path.stat().st_size)):
        raise Mistake(f"{path} would expand to {size // 10**6} MB, which is past the limit. Nothing was read.")


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> bytes:
    if member.file_size > limits.LORA_BYTES:
        raise Mistake(f"{member.filename} in {path} is larger than {limits.LORA_BYTES // 10**9} GB.")
    with archive.open(member) as file:
        return file.read(member.file_size)


def _open_database(database: sqlite3.Connection, data: bytes, path: Path) -> None:
    database.deserialize(data or b"-")
    # A view or a trigger would run someone else's SQL at every later step.
    kinds = {kind for (kind,) in database.execute("SELECT type FROM sqlite_schema")}
    if kinds - {"table", "index"} or database.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
        raise sqlite3.DatabaseError("its database is not as Panelwright writes it")
    [(version,)] = database.execute("PRAGMA user_version")
    if version != FORMAT:
        migrate(database) if version in STEPS else check_format(version, path)


def unpack(path: Path, folder: Path) -> Store:
    """Also takes a folder zipped by hand. Only files that the project names are written, each once checked."""
    Store.check_vacant(folder)
    try:
        with zipfile.ZipFile(path) as archive, closing(sqlite3.connect(":memory:")) as database:
            check_members(archive, path)
            members = {member.filename.replace("\\", "/"): member for member in archive.infolist()}
            roots = [name.removesuffix(DATABASE) for name in members if PurePosixPath(name).name == DATABASE]
            if len(roots) != 1:
                raise Mistake(
                    f"{path} does not hold one project. Make an archive with: panelwright export DIR FILE.zip"
                )
            members = {name.removeprefix(roots[0]): member for name, member in members.items()}
            _open_database(database, _read(archive, members[DATABASE], path), path)
            if lost := set(files_in(_head(database))) - set(members):
                raise zipfile.BadZipFile(f"it lacks {min(lost)}")

            def files() -> Iterator[tuple[File, bytes]]:
                for name in names:
                    data = _read(archive, members[name], path)
                    if file_name(data, "png" if name.endswith(".png") else "safetensors") != name:
                        raise zipfile.BadZipFile(f"{name} has been changed")
                    yield name, data

            names = [name for name in _named(database) if name in members]
            database.execute("UPDATE run SET status = 'cancelled' WHERE status = 'running'")
            return Store.found(folder, database, files(), [])
    except (FileNotFoundError, IsADirectoryError) as error:
        raise Mistake(f"Cannot read {path}: {error.strerror}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, sqlite3.DatabaseError, ValueError, TypeError, KeyError) as error:
        reason = "its story cannot be read" if isinstance(error, ValidationError) else error
        raise Mistake(f"{path} is not a whole project archive: {reason}. Export it again.") from None
