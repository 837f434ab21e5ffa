"""The one error that stands for a user's mistake rather than ours."""

from os import PathLike


class InputError(Exception):
    """Bad input. Its text names the cause, and the file and line where there is one."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        place = "" if path is None else f"{path}: " if line is None else f"{path}, line {line}: "
        super().__init__(place + cause)
