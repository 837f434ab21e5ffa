"""An epoch of task 5, and how scoring grows with the corpus, the dialogs and the KB."""

import random
from dataclasses import replace

import torch
from harness import Figure, cpu_seconds, peak_megabytes, public_data

from dqchat.engine.restaurant.babi.corpus import BabiTask, exam_of, new_model
from dqchat.engine.restaurant.babi.delexicalizer import Delexicalizer
from dqchat.engine.restaurant.corpora import Corpus
from dqchat.engine.restaurant.runs import Run
from dqchat.engine.restaurant.scoring import mark
from dqchat.engine.restaurant.training import fit


def figures():
    source = BabiTask(public_data("dialog-bAbI-tasks"), 5)
    architecture, card = Run(Corpus("babi", source.folder)).settings()
    dialogs, kb = source.dialogs("trn"), source.kb()
    reader = Delexicalizer(card.tags, kb)
    episodes = [reader.episode(reader.parse(dialog)) for dialog in dialogs]
    model = new_model(architecture, episodes)

    def epoch(over, **changes):
        recipe = replace(card.recipe, epochs=1, **changes)
        return cpu_seconds(lambda: fit(model, lambda rng: over, [episodes[:1]], recipe, 0))

    def lstm_alone(**changes):
        """Forward and back, on inputs of the shapes that an epoch gives it."""
        lstm, shapes = model.network.lstms[0], []
        with lstm.register_forward_pre_hook(lambda _, inputs: shapes.append(inputs[0].shape)):
            epoch(episodes, **changes)
        inputs = (torch.randn(shape, requires_grad=True) for shape in shapes)
        return sum(cpu_seconds(lambda x=x: lstm(x)[0].backward(x.detach())) for x in inputs)

    epoch(random.Random(0).sample(episodes, 32))  # warms torch up
    singly = "the same network on padded batches of 16 responses"
    usual = min(epoch(episodes) for _ in range(3))
    single = min(epoch(episodes, whole_dialogs=False) for _ in range(3))
    yield Figure("An epoch of task 5", usual, singly, single, target="20× less")
    yield Figure("Its LSTM alone", lstm_alone(), "that of those batches", lstm_alone(whole_dialogs=False))
    yield Figure("An epoch of 10,000 dialogs", epoch(10 * episodes), "1,000", usual)

    def scoring(dialogs, kb):
        def score():
            reader = Delexicalizer(card.tags, kb)
            mark(model, [exam_of(dialog, reader) for dialog in dialogs])

        return cpu_seconds(score, repeats=2), peak_megabytes(score)  # the first may pay for imports

    few = dialogs[:200]
    large_kb = kb + [fact._replace(name=f"{fact.name}_{copy}") for copy in range(9) for fact in kb]
    usual = scoring(few, kb)
    for change, costs in {
        "dialogs": scoring(10 * few, kb),
        "dialog length": scoring([10 * dialog for dialog in few], kb),
        "KB": scoring(few, large_kb),
    }.items():
        for cost, baseline, unit in zip(costs, usual, ("s", "MB"), strict=True):
            yield Figure(f"Scoring with 10 times the {change}", cost, "200 dialogs", baseline, unit)
