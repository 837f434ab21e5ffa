"""A new chat model's start from a trained one, which already knows English and how a dialog goes."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import partial

import torch

from dqchat.engine.language.tokens import split_words
from dqchat.engine.restaurant.chat.reader import noun_mark
from dqchat.engine.restaurant.model import Model
from dqchat.kb.domain import Column, Domain

JITTER = 0.5  # of a vector's own spread: what sets apart two words that start from the same one


@dataclass(frozen=True, slots=True)
class TransferMap:
    """Which of the source's words and holes each new one starts as. The rest start as their namesakes."""

    words: dict[str, str] = field(default_factory=dict)
    holes: dict[str, str] = field(default_factory=dict)
    jitter: float = 0.0


def start_from(model: Model, source: Model, like: TransferMap) -> None:
    words = (model.vocabulary.ids, source.vocabulary.ids, like.words)
    holes = (model.candidates.holes, source.candidates.holes, like.holes)
    by_row = {"embeddings": words, "reader.words.weight": words, "pointer": holes}
    known = source.network.state_dict()
    for name, weights in model.network.state_dict().items():
        if name not in by_row:
            weights.copy_(known[name])
            continue
        ours, theirs, origins = by_row[name]
        used: set[int] = set()
        for word, row in ours.items():
            if (origin := theirs.get(origins.get(word, word))) is not None:
                vector = known[name][origin]
                noise = like.jitter * vector.std() * torch.randn_like(vector)
                weights[row] = vector + noise if origin in used and word in origins else vector
                used.add(origin)


def transfer_map(model: Model, domain: Domain, source: Domain) -> TransferMap:
    """Pair each column with one of the source's of a like kind, and with it all its marks and replies."""
    like = TransferMap(dict.fromkeys(split_words(domain.thing)[-1:], source.thing), jitter=JITTER)
    for ours, theirs in ((domain.slots, source.slots), (domain.facts, source.facts)):
        uses: Counter[str] = Counter()
        for key, column in ours.items():
            old = min(theirs.values(), key=partial(_unlikeness, column, uses))
            uses[old.key] += 1
            like.holes[key] = old.key
            like.words[noun_mark(key)] = old.key if old.key in source.phrases else noun_mark(old.key)
            mark = re.compile(rf"(<(?!noun)\w+:|asked:|){re.escape(key)}(>|:\w+|)")
            for word in model.vocabulary.words:
                if word != key and (match := mark.fullmatch(word)):
                    like.words[word] = match[1] + old.key + match[2]
                elif column.kind == old.kind == "category" and word.startswith(f"[{column.tag}-"):
                    like.words[word] = word.replace(column.tag, old.tag)
    return like


def _unlikeness(column: Column, uses: Counter[str], old: Column) -> tuple[bool, bool, int, bool]:
    both_count = {column.kind, old.kind} == {"number", "people"}
    return old.kind != column.kind, not both_count, uses[old.key], old.match != column.match
