"""From text to an n-best list of frame graphs (§2), in two trained stochastic steps.

text → units → concept tags (step 1) → the acts that place them in frames (step 2) → graphs
"""

from functools import lru_cache
from pathlib import Path

from dqchat.engine.language.lexicon import read_lexicon
from dqchat.engine.media.understanding.decoder import Understanding
from dqchat.engine.media.understanding.model import load_model, model_path
from dqchat.engine.storage import CHECKPOINTS


@lru_cache(maxsize=4)
def load_understanding(
    language: str, cities: tuple[str, ...], hotels: tuple[str, ...], folder: Path = CHECKPOINTS
) -> Understanding:
    read_lexicon(language)  # Names an unknown language before a missing file can.
    return Understanding(load_model(model_path(folder, language)), cities, hotels)
