"""The hotel agent: text in, replies and a trace out."""

from collections.abc import Sequence
from datetime import date
from math import isfinite
from pathlib import Path
from random import Random
from typing import NamedTuple, Protocol

from dqchat.engine.agent import Turn, check_length
from dqchat.engine.media.acts import BYE, COUNTS, HELLO, HELP, REPEAT, RESTART, THANKS, YES, Context
from dqchat.engine.media.belief import NBest
from dqchat.engine.media.frames import Frame
from dqchat.engine.media.goal import flat_goal, known
from dqchat.engine.media.manager import Dialog, Manager
from dqchat.engine.media.ontology import hotel_ontology
from dqchat.engine.media.policies.loading import load_policy
from dqchat.engine.media.replies import Replies
from dqchat.engine.media.state import Concepts
from dqchat.engine.media.trace import MediaTrace
from dqchat.engine.media.tracing import awaited, trace_of
from dqchat.engine.media.validation import screen
from dqchat.engine.media.wording import Wording
from dqchat.engine.simulation.errors import ErrorModel
from dqchat.kb.errors import InputError
from dqchat.kb.hotels import load_hotels

MAX_NBEST = 1_000


class Understanding(Protocol):
    def understand(self, texts: Sequence[tuple[str, float]], context: Context) -> list[tuple[Frame, float]]:
        """An n-best list of graphs (eq. 1), likeliest first."""


class _Reply(NamedTuple):
    dialog: Dialog
    replies: Sequence[str]
    aside: str | None = None  # the action, where the manager took none


class MediaAgent:
    def __init__(
        self,
        manager: Manager,
        understanding: Understanding,
        words: Wording,
        noise: float,
        today: date,
        seed: int,
    ) -> None:
        self._manager = manager
        self._understanding = understanding
        self._words = words
        self._replies = Replies(words, manager.search)
        self._errors = ErrorModel(noise, manager.hotels.cities, today)
        self._today = today
        self._seed = seed
        self._history = [manager.start]
        self.welcome = words("say.welcome" if manager.hotels is load_hotels() else "say.welcome_own")
        self.examples = words.examples

    def respond(self, text: str) -> Turn[MediaTrace]:
        return self.respond_nbest([(text, 1.0)])

    def respond_nbest(self, nbest: object) -> Turn[MediaTrace]:
        """Answer a recognizer's list of [text, probability] pairs."""
        dialog = self._history[-1]
        asks, confirming = awaited(dialog)
        goal = flat_goal(known(dialog.situation.top.values))
        echoed = [slot for slot, _ in dialog.action.says if slot in COUNTS and dialog.action.form == "ask"]
        context = Context(self._today, asks, goal, tuple(confirming or echoed))
        graphs = self._understanding.understand(_checked(nbest), context)
        heard: NBest = [(hotel_ontology().decompose(graph), p) for graph, p in graphs] or [((), 1.0)]
        said = None
        if self._errors.noise:
            said = heard[0][0]
            heard = self._errors.hear(said, Random(f"{self._seed} {len(self._history)}"))
        after, replies, aside = self._reply(dialog, heard)
        self._history.append(after)
        return Turn(tuple(replies), trace_of(after, heard, said, self._manager, aside))

    def undo(self) -> None:
        if len(self._history) > 1:
            self._history.pop()

    def reset(self, seed: int | None = None) -> None:
        self._history = [self._manager.start]
        self._seed = self._seed if seed is None else seed

    def _reply(self, dialog: Dialog, heard: NBest) -> _Reply:
        words, top = self._words, heard[0][0]
        if RESTART in top:
            rest = [
                (tuple(concept for concept in said if concept.act not in ("control", "answer")), p)
                for said, p in heard
            ]
            start = self._manager.start
            dialog, replies, _ = self._reply(start, rest) if rest[0][0] else self._ask_again(start, top, ())
            return _Reply(dialog, [words("say.restarted"), *replies])
        if dialog.action.form == "book":
            return self._after_booking(dialog, top)
        if BYE in top and all(
            concept.act == "control" or (concept.act == "answer" and concept != YES) for concept in top
        ):
            return _Reply(dialog, [words("note.bye")], "bye")
        screened = [screen(said, dialog.action.asks, self._today, words) for said, _ in heard]
        concepts, notes = screened[0]
        if not concepts:
            return self._ask_again(dialog, top, notes)
        after = self._manager.step(
            dialog, [(entry.concepts, p) for entry, (_, p) in zip(screened, heard, strict=True)]
        )
        action, state = after.action, after.situation.top
        dropped = [] if notes else self._replies.dropped(dialog.situation.top, state, concepts)
        answers = self._replies.answers(action.topics, action, state)
        return _Reply(after, [*notes, *dropped, *answers, self._replies.act(action, state)])

    def _ask_again(self, dialog: Dialog, said: Concepts, notes: Sequence[str]) -> _Reply:
        """The user has said nothing of the goal, so the belief stays as it was."""
        words = self._words
        after = self._manager.insist(dialog)
        courtesies = {HELLO: "note.hello", THANKS: "note.thanks", HELP: "note.help"}
        notes = [*notes, *(words(courtesies[concept]) for concept in said if concept in courtesies)]
        if not said:
            hint = [] if known(dialog.situation.top.values) else [words("note.hint")]
            notes = [" ".join([words("note.nonsense"), *hint])]
        again = REPEAT not in said and after.action.form == dialog.action.form
        return _Reply(after, [*notes, self._replies.act(after.action, after.situation.top, again=again)])

    def _after_booking(self, dialog: Dialog, said: Concepts) -> _Reply:
        words, action, state = self._words, dialog.action, dialog.situation.top
        assert action.hotel is not None
        if topics := tuple(slot for act, slot, _ in said if act == "ask"):
            return _Reply(dialog, self._replies.answers(topics, action, state), "answer")
        if REPEAT in said:
            return _Reply(dialog, [self._replies.act(action, state)], "answer")
        if {BYE, THANKS} & set(said) and all(concept.act in ("control", "answer") for concept in said):
            return _Reply(dialog, [words("note.bye_booked")], "bye")
        name = self._manager.hotels.rows[action.hotel].name
        return _Reply(dialog, [words("note.already_booked", name=name)], "answer")


def load_media(
    kb: Path | None = None,
    lang: str = "en",
    policy: str = "best",
    noise: float = 0.0,
    today: date | None = None,
    seed: int = 0,
    *,
    bare_product: bool = False,
) -> MediaAgent:
    """`policy` is a name or the path of a policy file. `bare_product` weighs eq. 3 by q·p alone."""
    from dqchat.engine.media.understanding import load_understanding

    words, hotels = Wording(lang), load_hotels(kb)
    manager = Manager(hotels, load_policy(policy, noise), bare_product=bare_product)
    understanding = load_understanding(lang, hotels.cities, hotels.names)
    return MediaAgent(manager, understanding, words, noise, today or date.today(), seed)


def _checked(nbest: object) -> list[tuple[str, float]]:
    """The list, likeliest first, and scaled down if its probabilities add up to more than 1."""
    shape = 'an n-best list is a list of [text, probability] pairs, such as [["to Nice", 0.6]]'
    if not isinstance(nbest, list | tuple) or not nbest:
        raise InputError(shape)
    if len(nbest) > MAX_NBEST:
        raise InputError(f"the n-best list has {len(nbest):,} entries, and the limit is {MAX_NBEST:,}")
    for number, entry in enumerate(nbest, 1):
        if not isinstance(entry, list | tuple) or len(entry) != 2 or not isinstance(entry[0], str):
            raise InputError(f"entry {number} is not a text and a probability: {shape}")
        text, p = entry
        check_length(text)
        if isinstance(p, bool) or not isinstance(p, int | float) or not (0 <= p <= 1 and isfinite(p)):
            raise InputError(f"the probability of n-best entry {number} is not a number from 0 to 1")
    total = sum(p for _, p in nbest)
    if total < 1e-12:
        raise InputError("every probability in the n-best list is 0")
    return sorted(((text, p / max(total, 1.0)) for text, p in nbest if p), key=lambda entry: -entry[1])
