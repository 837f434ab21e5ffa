"""Training task 5 until the dev split says stop, and scoring it on OOV. Takes about five minutes."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

from harness import Figure, public_data

from dqchat.engine.restaurant.babi.learning import train_on_babi
from dqchat.engine.restaurant.corpora import Corpus
from dqchat.engine.restaurant.experiments import evaluate
from dqchat.engine.restaurant.header import Recipe
from dqchat.engine.restaurant.runs import Run

UNTUNED = Recipe("default", epochs=60, check_every=2, perfect_checks=3)


def figures():
    run = Run(Corpus("babi", public_data("dialog-bAbI-tasks")))
    architecture, card = run.settings()
    seconds = []
    for recipe in card.recipe, UNTUNED:
        with tempfile.TemporaryDirectory() as folder:
            started, out = time.process_time(), Path(folder, "network")
            train_on_babi(run.source, architecture, replace(card, recipe=recipe), out)
            marks = evaluate(run, oov=True, checkpoint=out).marks
            seconds.append(time.process_time() - started)
        yield f"A {recipe.epochs}-epoch schedule gets {marks.per_dialog:.1f}% of OOV dialogs"
    yield Figure(
        "The default recipe", seconds[0], "the untuned 60-epoch schedule", seconds[1], target="2× less"
    )
