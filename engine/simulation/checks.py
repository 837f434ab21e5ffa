"""The conformance checks of policies, users and error models. Each yields what it has found to hold."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from random import Random

from dqchat.engine.media.belief import NBest
from dqchat.engine.media.frames import Concept
from dqchat.engine.media.goal import Search
from dqchat.engine.media.manager import Dialog, Policy
from dqchat.engine.media.policies.loading import load_policy
from dqchat.engine.media.state import Concepts
from dqchat.engine.simulation.batches import World, world_of
from dqchat.engine.simulation.errors import DEFAULT_NOISE, NewErrors
from dqchat.engine.simulation.user import NewUser
from dqchat.kb.errors import InputError

DIALOGS = 30


def check_policy(name: object) -> Iterator[str]:
    policy = load_policy(name, DEFAULT_NOISE)
    yield "it loads"
    yield from _check_dialogs(World(), policy)
    if illegal := getattr(policy, "illegal_moves", 0):
        raise InputError(f"it chose {illegal} moves that the mask forbids; the baseline moves in their place")
    yield "it keeps to the legal actions"


def check_user(name: str | NewUser) -> Iterator[str]:
    yield from _check_dialogs(world_of(user=name), load_policy("best", DEFAULT_NOISE))


def check_errors(name: str | NewErrors) -> Iterator[str]:
    yield from _check_dialogs(world_of(errors=name), load_policy("best", DEFAULT_NOISE))


def _check_dialogs(world: World, policy: Policy) -> Iterator[str]:
    manager, own = world.manager(policy), world.errors
    world = replace(world, errors=replace(own, target=partial(_Checked, own.load())))
    first = world.play(manager, range(DIALOGS), DEFAULT_NOISE)
    yield f"{DIALOGS} dialogs about hotels run to their end, and every turn is well formed"
    if any(not isinstance(outcome.fault, str | None) for outcome in first):
        raise InputError("a user's `fault` must give a cause in words, or None")
    # In the other order, so that whatever one dialog leaves behind for the next shows.
    if world.play(manager, range(DIALOGS)[::-1], DEFAULT_NOISE)[::-1] != first:
        raise InputError(
            "the same seed gave another dialog; keep nothing between dialogs, and seed all chance"
        )
    yield "the same seed gives the same dialog"


class _Checked:
    """An error model, with a look at all that goes in and comes out."""

    def __init__(self, new: NewErrors, noise: float, search: Search, today: date) -> None:
        self._errors = new(noise, search, today)
        self._ontology = search.ontology

    def hear(self, said: Concepts, random: Random, dialog: Dialog) -> NBest:
        self._check(said, "the user said")
        heard = self._errors.hear(said, random, dialog)
        chances = [p for _, p in heard]
        if (
            not chances
            or chances != sorted(chances, reverse=True)
            or chances[-1] <= 0
            or sum(chances) > 1.0001
        ):
            raise InputError(
                f"an n-best list must fall from its top, stay above 0 and sum to 1 at most: {chances}"
            )
        for utterance, _ in heard:
            self._check(utterance, "the error model heard")
        return heard

    def _check(self, utterance: object, source: str) -> None:
        if not isinstance(utterance, tuple) or not all(isinstance(part, Concept) for part in utterance):
            raise InputError(f"{source} {utterance!r:.80}, which is not a tuple of Concepts")
        for concept in utterance:
            if concept.act in ("inform", "deny", "withdraw") and concept.slot not in self._ontology.index:
                raise InputError(f"{source} {concept}, and the slots are {', '.join(self._ontology.slots)}")
