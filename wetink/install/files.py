"""Writing a file that is someone else's: whole or not at all, with a copy of what it held."""

import errno
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory


def read(path: Path) -> bytes:
    """A file that is not there is empty."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""


def create_private(path: Path, content: bytes) -> None:
    """Raises FileExistsError rather than overwrite anything, or follow a link."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def replace(path: Path, content: bytes) -> Path | None:
    """Returns the backup, if there was a file. A link stays a link, and the mode stays too."""
    target = Path(os.path.realpath(path))
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "It is read-only", str(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    backup = None
    with TemporaryDirectory(prefix=".wetink-", dir=target.parent) as folder:
        draft = Path(folder, target.name)
        create_private(draft, content)
        if target.exists():
            shutil.copymode(target, draft)
            backup = back_up(path)
        draft.replace(target)
    return backup


def back_up(path: Path) -> Path:
    """Beside a link, not its target, which is often in a repository that must not get the keys."""
    content, numbers = path.read_bytes(), count(1)
    while True:
        backup = path.with_name(f"{path.name}.wetink-{next(numbers)}.bak")
        with suppress(FileExistsError):
            create_private(backup, content)
            return backup
