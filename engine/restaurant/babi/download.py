"""Fetching the official dialog bAbI corpus into the user's cache."""

import hashlib
import io
import tarfile
import tempfile
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.request import urlopen

from platformdirs import user_cache_path

from dqchat.engine.restaurant.babi.files import OFFICIAL_FILES, official_name
from dqchat.kb.errors import InputError

URLS = (
    "https://dl.fbaipublicfiles.com/parlai/dialog_babi/dialog_babi.tar.gz",
    "http://parl.ai/downloads/dialog_babi/dialog_babi.tar.gz",
)
SHA256 = "bb36155ccd41eac91f806446c5728ee90374e5596156a9f7c1b86f8342cfc383"
MAX_BYTES = 200_000_000
TIMEOUT_SECONDS = 30

# Some releases lack these.
OPTIONAL_FILES = frozenset({"LICENSE.txt", "README.txt", official_name(6, "kb")})
EXPECTED_FILES = OFFICIAL_FILES - OPTIONAL_FILES - {official_name(6, "tst-OOV")}  # task 6 has no such split


def cached_corpus() -> Path:
    """The folder that `download` fills. It exists only once a download has finished."""
    return user_cache_path("dqchat") / "dialog-bAbI-tasks"


def missing_files(folder: Path) -> list[str]:
    return sorted(name for name in EXPECTED_FILES if not (folder / name).is_file())


def download(url: str, sha256: str, on_progress: Callable[[int, int | None], None] | None = None) -> None:
    """Fetch the archive, check it and unpack it into `cached_corpus()`. Progress is in bytes."""
    archive = _fetch(url, on_progress)
    if (found := hashlib.sha256(archive).hexdigest()) != sha256:
        raise InputError(f"the download has the SHA-256 {found}, not {sha256}; nothing was unpacked")
    folder = cached_corpus()
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "draft")
            _unpack(archive, draft)
            if missing_files(draft) == sorted(EXPECTED_FILES):
                raise InputError("the archive has none of the dialog bAbI files")
            if folder.exists():
                for file in list(draft.iterdir()):
                    file.replace(folder / file.name)
            else:
                draft.rename(folder)
    except (tarfile.TarError, EOFError) as error:
        raise InputError(f"the download is not a readable archive: {error}") from None
    except OSError as error:
        raise InputError(f"cannot write the corpus: {error.strerror}", folder) from None


def _fetch(url: str, on_progress: Callable[[int, int | None], None] | None) -> bytes:
    received = bytearray()
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            total = response.length
            while chunk := response.read(1 << 16):
                received += chunk
                if len(received) > MAX_BYTES:
                    raise InputError(f"the download is larger than the limit of {MAX_BYTES // 10**6} MB")
                if on_progress:
                    on_progress(len(received), total)
    except (OSError, HTTPException) as error:
        raise InputError(f"cannot download {url}: {getattr(error, 'reason', error)}") from None
    return bytes(received)


def _unpack(archive: bytes, folder: Path) -> None:
    """Copy out only the plain files whose names we know, so that no path or link is ever followed."""
    folder.mkdir()
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        for member in tar:
            name = PurePosixPath(member.name).name
            if (
                name in EXPECTED_FILES | OPTIONAL_FILES
                and member.isfile()
                and (content := tar.extractfile(member))
            ):
                (folder / name).write_bytes(content.read())
