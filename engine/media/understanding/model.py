"""One language's trained understanding, and its file."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dqchat.engine.media.understanding.concepts import ACTS, TAGS, acts_for, tags_for
from dqchat.engine.media.understanding.network import Network
from dqchat.engine.storage import load_arrays, save_arrays
from dqchat.kb.errors import InputError

KIND, FORMAT = "language understanding", 1


@dataclass(frozen=True)
class Model:
    language: str
    vocabulary: tuple[str, ...]
    tagger: Network
    composer: Network
    settings: dict[str, float]

    def save(self, path: Path) -> None:
        header = {
            "language": self.language,
            "vocabulary": self.vocabulary,
            "labels": [*TAGS, *ACTS],
            "settings": self.settings,
        }
        arrays = self.tagger.to_arrays("tagger") | self.composer.to_arrays("composer")
        save_arrays(path, KIND, FORMAT, arrays, header)


def model_path(folder: Path, language: str) -> Path:
    return folder / f"understanding-{language}.safetensors"


def load_model(path: Path) -> Model:
    arrays, header = load_arrays(path, KIND, FORMAT)
    if header.get("labels") != [*TAGS, *ACTS]:
        raise InputError("this understanding was trained for other concepts; train it again", path)
    try:
        tagger, composer = (Network.from_arrays(name, arrays) for name in ("tagger", "composer"))
        return Model(header["language"], tuple(header["vocabulary"]), tagger, composer, header["settings"])
    except (KeyError, ValueError, TypeError) as error:
        raise InputError(f"this understanding is damaged ({error})", path) from None


@cache
def allowed_tags(kind: str) -> NDArray[np.bool_]:
    return np.isin(TAGS, tags_for(kind))


@cache
def allowed_acts(concept: str) -> NDArray[np.bool_]:
    return np.isin(ACTS, acts_for(concept))
