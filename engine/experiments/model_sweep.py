"""A sweep over tasks, models and seeds."""

import hashlib
import tempfile
import uuid
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

from dqchat.engine.experiments.sweep import Cell, Grid, Sweep
from dqchat.engine.restaurant.babi.comparison import Named, runs_of
from dqchat.engine.restaurant.babi.files import SPLITS, official_name
from dqchat.engine.restaurant.babi.layouts import title_of
from dqchat.engine.restaurant.baselines.repliers import Predictions
from dqchat.engine.restaurant.corpora import HOW_TO_GET, Corpus
from dqchat.engine.restaurant.experiments import Record, evaluate
from dqchat.engine.restaurant.runs import Run
from dqchat.kb.errors import InputError

_CHECKPOINT = "weights.safetensors"


def restaurant_sweep(
    corpus: Corpus,
    tasks: Sequence[int],
    models: Sequence[Named],
    seeds: int,
    *,
    hops: Sequence[int | None] = (),
    dims: Sequence[int | None] = (),
    **settings: Any,
) -> Sweep:
    """What is not trained here does not depend on a seed or a size, and so gets one cell."""
    if corpus.folder is None or corpus.name == "builtin":
        raise InputError(f"a sweep needs the official corpus; {HOW_TO_GET}")
    runs = dict.fromkeys(
        replace(run, seed=seed, hops=depth, dim=dim) if run.network and not run.checkpoint else run
        for task in tasks
        for run in runs_of(models, corpus, task, settings)
        for depth, dim in product(hops or [None], dims or [None])
        for seed in range(seeds)
    )

    @cache
    def packed(path: Path) -> bytes:
        return zlib.compress(path.read_bytes(), level=1)

    cells, works = [], []
    for run in runs:
        source, plugin = run.source, run.plugin
        splits = ["trn", "dev"] * bool(run.network and not run.checkpoint) + [
            "tst",
            *["tst-OOV"] * run.has_oov,
        ]
        # The data goes with the work, so that a worker needs no shared folder.
        paths = {official_name(run.task, part): source.find(part) for part in (*SPLITS, "kb", "candidates")}
        files = {name: packed(path) for name, path in paths.items() if path}
        decisive = [run.settings() if run.network else None, run.data_digest(splits)]
        if not plugin.is_builtin:
            decisive.append(plugin.version or uuid.uuid4().hex)  # an object's code may have changed
        if run.checkpoint:
            files[_CHECKPOINT] = packed(run.checkpoint)
            decisive.append(hashlib.sha256(files[_CHECKPOINT]).hexdigest())
        works.append(partial(_score, run, files))
        shown: Record = {"task": run.task, "model": run.label, "recipe": run.recipe if run.network else ""}
        shown |= {"hops": run.hops} if hops and run.hops else {}
        shown |= {"dim": run.dim} if dims and run.dim else {}
        fingerprint = hashlib.sha256(msgspec.json.encode(decisive, order="sorted"))
        cells.append(Cell(shown, run.seed, fingerprint.hexdigest()))
    measures = ["per_response", "per_dialog", *["per_act"] * (set(tasks) == {6})]
    return Sweep(
        Grid(f"{title_of(run)}: accuracy in percent", measures, cells, [f"Data: {corpus.folder}."]), works
    )


def _score(run: Run, files: Mapping[str, bytes]) -> list[Record]:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(zlib.decompress(content))
        checkpoint = run.checkpoint and Path(folder, _CHECKPOINT)
        here = replace(run, corpus=Corpus(run.corpus.name, Path(folder)), checkpoint=checkpoint)
        if isinstance(predictions := run.plugin.load(), Predictions):
            splits = [bool(predictions.header.oov)]
        else:
            splits = [False, *[True] * here.has_oov]
        records = [evaluate(here, oov=oov).record for oov in splits]
    for record in records:
        record["data"]["folder"] = str(run.corpus.folder)
        record["checkpoint"] = run.checkpoint.name if run.checkpoint else record["checkpoint"]
    return records
