"""A live agent over a bAbI network or a plug-in, which can take up a dialog of the corpus at any turn."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from pathlib import Path

from dqchat.engine.agent import Turn, check_length
from dqchat.engine.restaurant.babi.bookmark import Bookmark
from dqchat.engine.restaurant.babi.corpus import BabiTask
from dqchat.engine.restaurant.babi.delexicalizer import Delexicalizer, entity_types, sources_of
from dqchat.engine.restaurant.babi.dialogs import API_CALL, NO_RESULT, SILENCE, Dialog, Exchange, Fact
from dqchat.engine.restaurant.babi.files import find_file
from dqchat.engine.restaurant.baselines.repliers import FunctionModel, Verbatim
from dqchat.engine.restaurant.baselines.tracker import Tracker
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.engine.restaurant.corpora import find_corpus
from dqchat.engine.restaurant.episodes import Decision, Episode
from dqchat.engine.restaurant.model import MODELS, Model, ResponseModel, use_one_thread
from dqchat.engine.restaurant.runs import Run, trained_checkpoint
from dqchat.engine.restaurant.trace import MemoryTrace, Step
from dqchat.kb.errors import InputError
from dqchat.kb.text import fold

MAX_STEPS = 6


class BabiAgent:
    """An `Agent[MemoryTrace]`. As long as the user follows `script`, so does the agent."""

    def __init__(
        self,
        source: BabiTask,
        model: Model | FunctionModel,
        reader: Delexicalizer,
        dialogs: Sequence[Dialog],
        script: Dialog = (),
    ) -> None:
        """`dialogs` show when the corpus's users stay silent, and whether its API calls bring results."""
        self.title = f"bAbI task {source.task}"
        self.welcome = "This model knows only the corpus's words."
        if script:
            self.welcome += " The earlier replies are the file's."
        first_turns = [
            line.user for line in dialogs[0] if isinstance(line, Exchange) and line.user != SILENCE
        ]
        self.examples = () if script else tuple(first_turns[:3])
        self._model, self._reader = model, reader
        self._separator = source.separator
        kb = source.kb()
        self._entities = Delexicalizer(entity_types(kb), kb)
        self._script = script
        self._restaurants: dict[str, list[Fact]] = defaultdict(list)
        pairs = [pair for dialog in dialogs for pair in pairwise(dialog) if isinstance(pair[0], Exchange)]
        if any(isinstance(following, Fact) for _, following in pairs):
            for fact in kb:
                self._restaurants[fact.name].append(fact)
        self._no_result = (NO_RESULT,) if any(following == NO_RESULT for _, following in pairs) else ()
        self._silence: Counter[str] = Counter()  # above zero if a reply is mostly met with silence
        for line, following in pairs:
            if isinstance(line, Exchange) and isinstance(following, Exchange):
                template = self._shape(self._reply_of(line))
                self._silence[template] += 1 if following.user == SILENCE else -1
        self.reset()

    def reset(self) -> None:
        self._history: list[Dialog] = [_results_at(self._script, 0)]
        self._places: list[list[tuple[Episode, Decision]]] = []  # of each turn's steps

    def undo(self) -> None:
        if len(self._history) > 1:
            self._history.pop()
            self._places.pop()

    def respond(self, text: str) -> Turn[MemoryTrace]:
        check_length(text)
        dialog, user = self._history[-1], text.strip() or SILENCE
        scripted = self._scripted(dialog, user)
        replies: list[str] = []
        steps: list[Step] = []
        places: list[tuple[Episode, Decision]] = []
        while len(steps) < MAX_STEPS:
            episode = self._reader.episode(self._reader.parse((*dialog, Exchange(user, "")), self._separator))
            places.append((episode, episode.decisions[-1]))
            choice, step = self._model.explain(*places[-1])
            steps.append(step)
            replies.append(
                self._reply_of(scripted) if scripted else episode.say(episode.decisions[-1], choice)
            )
            results = _results_at(self._script, len(dialog) + 1) if scripted else self._search(replies[-1])
            dialog += (scripted or Exchange(user, replies[-1]), *results)
            if scripted or not (results or self._silence[self._shape(replies[-1])] > 0):
                break
            user = SILENCE
        self._history.append(dialog)
        self._places.append(places)
        query, entities = places[0][1].query, episode.known_entities(episode.decisions[-1])
        seen = self._model.vocabulary.as_seen(query) if isinstance(self._model, Model) else " ".join(query)
        found = {line.name for line in dialog if isinstance(line, Fact)}
        offer = next((e.value for e in self._entities.read(replies[-1]).entities if e.value in found), None)
        # HCN's memories are features of the state, and not lines of the dialog.
        sources = () if isinstance(self._reader, Tracker) else sources_of(dialog)[: len(steps[-1].memories)]
        trace = MemoryTrace(seen, entities, tuple(steps), {}, offer=offer, sources=sources)
        return Turn(tuple(replies), trace)

    def decide_without(self, turn: int, step: int, memory: int) -> Step:
        """One step of one turn, decided again with one memory switched off. All three count from 0."""
        episode, decision = self._places[turn][step]
        if isinstance(self._reader, Tracker | Verbatim) or not 0 <= memory < decision.visible:
            raise InputError("this model has no such memory to switch off")
        kept = episode.memories[:memory] + episode.memories[memory + 1 :]
        replies = [slot - (slot > memory) for slot in episode.replies if slot != memory]
        shorter = decision._replace(visible=decision.visible - 1)
        _, again = self._model.explain(Episode(kept, [shorter], episode.table, replies), shorter)
        attention = tuple((*hop[:memory], 0.0, *hop[memory:]) for hop in again.attention)
        return replace(
            again, memories=self._model.explain(episode, decision)[1].memories, attention=attention
        )

    def _scripted(self, dialog: Dialog, user: str) -> Exchange | None:
        if len(dialog) < len(self._script) and dialog == self._script[: len(dialog)]:
            line = self._script[len(dialog)]
            if isinstance(line, Exchange) and line.user == user:
                return line
        return None

    def _shape(self, reply: str) -> str:
        return self._entities.read(reply).template.text

    def _reply_of(self, line: Exchange) -> str:
        return line.system.partition(self._separator)[0] if self._separator else line.system

    def _search(self, reply: str) -> tuple[Fact, ...]:
        """The result lines for an API call. An attribute's own name in it stands for any value."""
        if not reply.startswith(API_CALL):
            return ()
        wanted = {fold(word) for word in reply.split()[1:] if not word.startswith("R_")}
        matches = (
            facts
            for facts in self._restaurants.values()
            if wanted <= {word for fact in facts for word in fold(fact.value).split()}
        )
        return tuple(fact for facts in matches for fact in facts) or self._no_result


def _results_at(dialog: Dialog, start: int) -> Dialog:
    return tuple(takewhile(lambda line: isinstance(line, Fact), dialog[start:]))


def load_babi_agent(
    folder: Path | None,
    checkpoint: Path | None = None,
    place: Bookmark | None = None,
    *,
    model: str | ResponseModel | None = None,
    kb: Path | None = None,
) -> BabiAgent:
    """An agent that follows a test dialog up to the bookmarked response, if any, and then decides for itself.

    Without a `folder`, the corpus is the one beside `kb`, or else the one that `dqchat eval` would find.
    """
    use_one_thread()
    plugins = [MODELS.find(model)] if model else []
    trained = load_checkpoint(checkpoint, *plugins) if checkpoint else None
    task = place.task if place else trained.card.task if trained else 5
    if kb and not folder and kb.parent.is_dir() and find_file(kb.parent, task, "trn"):
        folder = kb.parent
    if trained:
        trained.require_corpus("babi", "permuted")
    run = Run(find_corpus(trained.card.corpus if trained else "babi", folder), task, model or "dqmemnn")
    source = replace(run.source, own_kb=kb)
    dialogs = source.dialogs("trn" if not place else "tst-OOV" if place.oov else "tst")
    dialogs = [dialog for dialog in dialogs if any(isinstance(line, Exchange) for line in dialog)]
    script = _script(dialogs, place, source.folder) if place else ()
    if not run.network:
        return BabiAgent(source, FunctionModel(run.plugin, source.candidates()), Verbatim(), dialogs, script)
    return BabiAgent(
        source, *source.load(trained or load_checkpoint(trained_checkpoint(run), *plugins)), dialogs, script
    )


def _script(dialogs: Sequence[Dialog], place: Bookmark, folder: Path) -> Dialog:
    try:
        dialog = dialogs[place.dialog]
        return dialog[
            : [index for index, line in enumerate(dialog) if isinstance(line, Exchange)][place.response]
        ]
    except IndexError:
        raise InputError("the dialog that this chat continues is no longer in the corpus", folder) from None
