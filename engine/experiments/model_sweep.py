"""A sweep over tasks, models and seeds."""

import hashlib
import tempfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path

import msgspec

from dqchat.engine.experiments.sweep import Cell, Grid, Sweep
from dqchat.engine.restaurant.babi.comparison import CORPUS_TITLES
from dqchat.engine.restaurant.babi.dialogs import candidates_file, kb_file, split_file
from dqchat.engine.restaurant.corpora import HOW_TO_GET, Corpus
from dqchat.engine.restaurant.experiments import Record, evaluate
from dqchat.engine.restaurant.runs import Run
from dqchat.kb.errors import InputError
from dqchat.kb.files import read_text


def restaurant_sweep(
    corpus: Corpus, tasks: Sequence[int], models: Sequence[str], seeds: int, *, rdl: bool, recipe: str
) -> Sweep:
    if corpus.folder is None or corpus.name == "builtin":
        raise InputError(f"a sweep needs the official corpus; {HOW_TO_GET}")
    folder = corpus.folder

    @cache
    def packed(name: str) -> bytes:
        return zlib.compress(read_text(folder / name).encode(), level=1)

    cells, works = [], []
    for task, model, seed in product(tasks, models, range(seeds)):
        run = Run(corpus, task, model, rdl, recipe, seed)
        splits = ["trn", "dev", "tst", *["tst-OOV"] * run.has_oov]
        names = [split_file(task, split) for split in splits]
        if not rdl or corpus.name != "permuted":
            names.append(kb_file(task) if rdl else candidates_file(task))
        # The data goes with the work, so that a worker needs no shared folder.
        works.append(partial(_score, run, {name: packed(name) for name in names}))
        fingerprint = hashlib.sha256(
            msgspec.json.encode([run.settings(), run.data_digest(splits)], order="sorted")
        )
        cells.append(
            Cell({"task": task, "model": run.system, "recipe": run.recipe}, seed, fingerprint.hexdigest())
        )
    title = f"{CORPUS_TITLES[corpus.name]}: accuracy in percent"
    return Sweep(Grid(title, ["per_response", "per_dialog"], cells, [f"Data: {folder}."]), works)


def _score(run: Run, files: Mapping[str, bytes]) -> list[Record]:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(zlib.decompress(content))
        here = replace(run, corpus=Corpus(run.corpus.name, Path(folder)))
        records = [evaluate(here, oov=oov).record for oov in (False, True) if run.has_oov or not oov]
    for record in records:
        record["data"]["folder"] = str(run.corpus.folder)
    return records
