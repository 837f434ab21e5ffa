"""Other words for the values that tables often hold."""

from collections import defaultdict

from dqchat.engine.understanding.training.made_up.phrasebook import FOLDER, read_values
from dqchat.kb.files import read_toml


def listed_synonyms() -> dict[str, set[str]]:
    """What may be said for each spelling of a value, in any language."""
    synonyms: dict[str, set[str]] = defaultdict(set)
    for path in FOLDER.glob("*/training/synonyms.toml"):
        for text in read_toml(path).values():
            for group, others in read_values(text).items():
                spellings = group.split(" = ")
                for spelling in spellings:
                    synonyms[spelling] |= {*spellings, *others} - {spelling}
    return dict(synonyms)
