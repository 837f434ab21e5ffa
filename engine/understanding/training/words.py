"""Making the reader's vocabulary from two pretrained encoders. None of it is trained further."""

import json
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save
from spellchecker import SpellChecker
from torch import Tensor
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer

from dqchat.engine.language.tokens import split_words
from dqchat.engine.understanding.vocabulary import FORMAT, TOKENIZER_FILE, VECTORS_FILE, WORDS_FILE

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
TRANSLATOR = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FRAMES = ("c'est {}", "ou {} alors")  # alone, a short word does not show which language it is in
FRENCH_WORDS = 13_000
ENGLISH_WORDS = 28_000  # besides those that are one piece
MEANING_SIZE = 160
HALF_WEIGHT_RANK = 120  # the word of this rank in frequency counts half in the meaning of a phrase


def write_vocabulary(folder: Path, aliases: Mapping[str, Sequence[str]]) -> None:
    tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    pieces = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
    known = {piece: row for row, piece in enumerate(pieces)}
    listed = tomllib.loads(Path(__file__).with_name("french.toml").read_text(encoding="utf-8"))["words"]
    glosses = {word: rest for word, *rest in map(str.split, listed.split(","))}
    english, french = _commonest("en"), dict(list(_commonest("fr").items())[:FRENCH_WORDS])
    french = (
        {word: word for word in glosses if len(word) == 1} | french | {w: french.get(w, w) for w in glosses}
    )
    long_words = [word for word in english if word not in known][:ENGLISH_WORDS]

    ends = [known["[CLS]"]], [known["[SEP]"]]
    alone = [[*ends[0], row, *ends[1]] for row in range(len(pieces))]
    meanings = _embed(encoder, alone + tokenizer(long_words)["input_ids"])
    meanings -= meanings.mean(dim=0)
    axes = torch.linalg.eigh(meanings.T @ meanings).eigenvectors[:, -MEANING_SIZE:]
    meanings = normalize(meanings @ axes)

    targets = [word for word in english if word in known]
    shares, rows = _translations(list(french.values()), targets)
    rows = torch.tensor([known[word] for word in targets])[rows]
    for place, word in enumerate(french):
        if word in glosses:
            rows[place], shares[place] = (
                torch.tensor([known[gloss] for gloss in glosses[word] * 4][:4]),
                1 / 4,
            )
    inputs = encoder.embeddings.word_embeddings.weight.detach()
    # A word's own spelling is mixed in, to keep apart words that translate alike, such as "de" and "du".
    spelled = torch.stack([inputs[ids[1:-1]].mean(dim=0) for ids in tokenizer(list(french))["input_ids"]])
    blend = normalize(normalize((shares * inputs[rows]).sum(dim=1)) + 0.5 * normalize(spelled))
    french_meanings = normalize((shares * meanings[rows]).sum(dim=1)) * _weights(french, french)
    meanings *= _weights([*pieces, *long_words], english)
    tables = {
        "inputs": torch.cat([inputs, blend * inputs[rows[:, 0]].norm(dim=1, keepdim=True)]),
        "meanings": torch.cat([meanings[: len(pieces)], french_meanings, meanings[len(pieces) :]]),
    }
    scales = {name: table.abs().amax(dim=1).clamp(min=1e-9) / 127 for name, table in tables.items()}
    rounded = {name: (table / scales[name][:, None]).round().to(torch.int8) for name, table in tables.items()}
    (folder / VECTORS_FILE).write_bytes(
        save(rounded | {f"{name}_scale": scale for name, scale in scales.items()})
    )
    words = {
        "format": FORMAT,
        "words": {"fr": " ".join(french), "en": " ".join(long_words)},
        "aliases": aliases,
    }
    (folder / WORDS_FILE).write_text(json.dumps(words), encoding="utf-8")
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)


def _commonest(lang: str) -> dict[str, str]:
    """A language's words, folded and as spelled, commonest first."""
    words: dict[str, str] = {}
    for word, _ in sorted(SpellChecker(language=lang).word_frequency.items(), key=lambda item: -item[1]):
        if len(folded := split_words(word)) == 1 and not word.endswith("'s"):
            words.setdefault(folded[0], word)
    return words


def _weights(words: Iterable[str], by_frequency: Iterable[str]) -> Tensor:
    weights = {word: rank / (rank + HALF_WEIGHT_RANK) for rank, word in enumerate(by_frequency, 1)}
    return torch.tensor([[weights.get(word, 1.0 if word[-1].isalnum() else 0.01)] for word in words])


def _translations(words: list[str], english: list[str]) -> tuple[Tensor, Tensor]:
    """For each word, the shares [words, 4, 1] and places [words, 4] of the nearest English ones."""
    tokenizer, encoder = AutoTokenizer.from_pretrained(TRANSLATOR), AutoModel.from_pretrained(TRANSLATOR)
    theirs = _embed(encoder, tokenizer(english)["input_ids"])
    ours = torch.stack(
        [_embed(encoder, tokenizer([*map(f.format, words)])["input_ids"]) for f in FRAMES]
    ).sum(dim=0)
    nearness = normalize(ours - ours.mean(dim=0)) @ normalize(theirs - theirs.mean(dim=0)).T
    nearest = (nearness - torch.linspace(0, 0.05, len(english))).topk(4)  # a common word wins a tie
    return (nearest.values * 30).softmax(dim=1)[..., None], nearest.indices


@torch.no_grad()
def _embed(encoder: Any, texts: list[list[int]]) -> Tensor:
    vectors = torch.empty(len(texts), encoder.config.hidden_size)
    lengths = torch.tensor([len(text) for text in texts])
    for length in sorted(set(lengths.tolist())):
        for batch in (lengths == length).nonzero()[:, 0].split(512):
            with torch.autocast("cpu"):
                states = encoder(torch.tensor([texts[i] for i in batch.tolist()])).last_hidden_state
            vectors[batch] = states.float().mean(dim=1)
    return normalize(vectors)
