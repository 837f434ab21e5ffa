"""Weights and policies on disk: safetensors with a JSON header, so that loading never runs code."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from dqchat import checkpoints
from dqchat.kb.errors import InputError
from dqchat.kb.files import write_atomically

CHECKPOINTS = Path(checkpoints.__file__).parent


def save_arrays(
    path: Path, kind: str, version: int, arrays: Mapping[str, NDArray[Any]], header: Mapping[str, Any]
) -> None:
    metadata = {"dqchat": json.dumps({"kind": kind, "format": version, **header})}
    write_atomically(path, save({name: np.ascontiguousarray(a) for name, a in arrays.items()}, metadata))


def open_session(graph: bytes) -> Any:
    """An ONNX graph, ready to run on one thread."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def load_arrays(path: Path, kind: str, version: int) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
    """The arrays and header of a file that `save_arrays` wrote with this kind and format version."""
    if not path.is_file():
        raise InputError(f"there is no such {kind} file", path)
    try:
        with safe_open(path, framework="numpy") as file:
            header = json.loads((file.metadata() or {})["dqchat"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        found_kind, found_version = header["kind"], header["format"]
    except (SafetensorError, OSError, ValueError, TypeError, KeyError) as error:
        raise InputError(f"this is not a dqchat {kind}, or it is damaged ({error})", path) from None
    if found_kind != kind:
        raise InputError(f"this is a {found_kind}, and a {kind} is needed", path)
    if found_version != version:
        raise InputError(f"this {kind} has format {found_version}, and this dqchat reads {version}", path)
    if any(np.isnan(array).any() for array in arrays.values()):
        raise InputError(f"this {kind} is damaged: some of its values are not numbers", path)
    return arrays, header
