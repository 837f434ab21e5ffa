"""A new chat model's start from a trained one, which already knows English and how a dialog goes."""

import re
from collections import Counter
from collections.abc import Mapping

import torch

from dqchat.engine.restaurant.chat.memory import tag_of
from dqchat.engine.restaurant.model import Model
from dqchat.kb.domain import Domain

JITTER = 0.5  # of a vector's own spread: what sets apart two words that start from the same one
_BY_WORD = ("embeddings", "reader.words.weight")


def start_from(model: Model, source: Model, like: Mapping[str, str], jitter: float = 0.0) -> None:
    """Each word starts as the source's word that it is `like`, or else as its namesake."""
    known = source.network.state_dict()
    for name, weights in model.network.state_dict().items():
        if name not in _BY_WORD:
            weights.copy_(known[name])
            continue
        used: set[int] = set()
        for word, row in model.vocabulary.ids.items():
            if (origin := source.vocabulary.ids.get(like.get(word, word))) is not None:
                vector = known[name][origin]
                noise = jitter * vector.std() * torch.randn_like(vector)
                weights[row] = vector + noise if origin in used and word in like else vector
                used.add(origin)


def like_words(model: Model, domain: Domain, source: Domain) -> dict[str, str]:
    """Pair each column with one of the source's of a like kind, and with it all its marks and replies."""
    like: dict[str, str] = {}
    for section in ("search", "details", "facts"):
        uses: Counter[str] = Counter()
        theirs = (getattr(source, section) or source.search).values()
        for key, column in getattr(domain, section).items():
            old = min(theirs, key=lambda old: (uses[old.key], old.kind != column.kind))
            uses[old.key] += 1
            mark = re.compile(rf"(<(?!act|role)\w+:){re.escape(key)}>")
            for word in model.vocabulary.words:
                if found := mark.fullmatch(word):
                    like[word] = f"{found[1]}{old.key}>"
                elif word.startswith(f"[{tag_of(column)}-") and column.kind == old.kind == "category":
                    like[word] = word.replace(tag_of(column), tag_of(old))
    return like
