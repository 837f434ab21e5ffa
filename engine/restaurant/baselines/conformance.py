"""`dqchat check model`: a function or a network, tried on two small dialogs."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from dqchat.engine.registry import Plugin
from dqchat.engine.restaurant.babi.corpus import BabiTask, new_model
from dqchat.engine.restaurant.babi.delexicalizer import BABI_TAGS
from dqchat.engine.restaurant.babi.dialogs import SILENCE, Dialog, Exchange, Fact, write_dialogs
from dqchat.engine.restaurant.baselines.repliers import FunctionModel, Verbatim
from dqchat.engine.restaurant.episodes import Episode
from dqchat.engine.restaurant.header import Architecture, Recipe
from dqchat.engine.restaurant.layers.batches import Batch
from dqchat.engine.restaurant.model import MODELS, Model, ResponseModel, network_of, use_one_thread
from dqchat.engine.restaurant.scoring import mark
from dqchat.engine.restaurant.training import check, fit
from dqchat.kb.errors import InputError

_DIALOGS: list[Dialog] = [
    (Exchange("good evening", "which town ?"), Exchange("never mind", "goodbye")),
    (
        Exchange(SILENCE, "which town ?"),
        Exchange("dinner in ghent", "api_call ghent"),
        Fact("the_inn", "R_location", "ghent"),
        Fact("the_inn", "R_rating", "3"),
        Exchange(SILENCE, "try the_inn"),
    ),
]


def check_model(name: str | ResponseModel) -> Iterator[str]:
    plugin = MODELS.find(name)
    network = network_of(plugin)
    with tempfile.TemporaryDirectory() as folder:
        write_dialogs(Path(folder, "train.txt"), _DIALOGS)
        source = BabiTask(Path(folder), 5)
        eval_dialogs = source.eval_dialogs(
            "trn", source.delexicalizer(BABI_TAGS, network) if network else Verbatim()
        )
        candidates = source.candidates()
    if network:
        yield from _check_network(plugin, [eval_dialog.episodes[0] for eval_dialog in eval_dialogs])
    else:
        mark(FunctionModel(plugin, candidates), eval_dialogs)
        yield "it takes (history, candidates) and returns text: at a first turn, at silence and after results"


def _check_network(plugin: Plugin[Any], episodes: list[Episode]) -> Iterator[str]:
    def build() -> Model:
        return new_model(Architecture(plugin.name, dim=16), episodes, plugin=plugin)

    def scores(model: Model, batch: list[Episode]) -> torch.Tensor:
        return model.scores(batch, fillable_only=False)[0].templates

    def require(holds: object, finding: str) -> str:
        if not holds:
            raise InputError(f"{plugin.name} fails this check: {finding}")
        return finding

    use_one_thread()
    torch.manual_seed(0)
    model = build()
    with plugin.blamed():
        batch = Batch.of(episodes, model.vocabulary, model.device)
        output = model.network(batch, model.candidates)
        together, shape = output.scores.templates, (int(batch.real.sum()), len(model.candidates.templates))
        yield require(
            together.shape == shape and together.isfinite().all(),
            "it scores every template at every response",
        )
        yield require(
            all(hop.shape == (*batch.real.shape, batch.memories.shape[1]) for hop in output.attention),
            "its attention, if any, is [dialogs, responses, memories] for each hop",
        )
        alone = [
            scores(model, [replace(episode, memories=episode.memories[: each.visible], decisions=[each])])
            for episode in episodes
            for each in episode.decisions
        ]
        yield require(
            torch.allclose(together, torch.cat(alone), atol=1e-4),
            "a response's scores depend on nothing later in its dialog, nor on the rest of the batch",
        )
        dialogs = [[episode] for episode in episodes]
        before = check(model, dialogs).loss
        after = fit(model, lambda rng: episodes, dialogs, Recipe(epochs=20), seed=0).loss
        yield require(after < before, "training lowers its loss")
        reloaded = build()
        reloaded.network.load_state_dict(model.network.state_dict())
        yield require(
            torch.allclose(scores(model, episodes), scores(reloaded, episodes)),
            "its state_dict holds all that it has learned",
        )
