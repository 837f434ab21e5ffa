"""A live agent over a bAbI checkpoint, which takes up a dialog of the corpus at any turn."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise, takewhile
from pathlib import Path

from dqchat.engine.agent import Turn, check_length
from dqchat.engine.restaurant.babi.bookmark import Bookmark
from dqchat.engine.restaurant.babi.corpus import BabiTask
from dqchat.engine.restaurant.babi.dialogs import NO_RESULT, SILENCE, Dialog, Exchange, Fact
from dqchat.engine.restaurant.checkpoints import Checkpoint, load_checkpoint
from dqchat.engine.restaurant.episodes import Decision, Episode
from dqchat.engine.restaurant.trace import MemoryTrace, Step
from dqchat.kb.errors import InputError
from dqchat.kb.text import fold

MAX_STEPS = 6
API_CALL = "api_call"


class BabiAgent:
    """An `Agent[MemoryTrace]`. As long as the user follows `script`, so does the agent."""

    def __init__(
        self, source: BabiTask, checkpoint: Checkpoint, dialogs: Sequence[Dialog], script: Dialog = ()
    ) -> None:
        """`dialogs` show when the corpus's users stay silent, and whether its API calls bring results."""
        self.title = f"bAbI task {source.task}"
        self.welcome = "This network knows only the corpus's words. The earlier replies are the file's."
        self._model = source.model(checkpoint)
        self._reader = source.delexicalizer(checkpoint.card.tags)
        self._separator = source.separator
        self._script = script
        self._restaurants: dict[str, list[Fact]] = defaultdict(list)
        pairs = [pair for dialog in dialogs for pair in pairwise(dialog) if isinstance(pair[0], Exchange)]
        if any(isinstance(following, Fact) for _, following in pairs):
            for fact in source.kb():
                self._restaurants[fact.name].append(fact)
        self._no_result = (NO_RESULT,) if any(following == NO_RESULT for _, following in pairs) else ()
        self._silence: Counter[str] = Counter()  # above zero if a reply is mostly met with silence
        for line, following in pairs:
            if isinstance(line, Exchange) and isinstance(following, Exchange):
                template = self._reader.read(self._reply_of(line)).template
                self._silence[template.text] += 1 if following.user == SILENCE else -1
        self.reset()

    def reset(self) -> None:
        self._history: list[Dialog] = [_results_at(self._script, 0)]

    def undo(self) -> None:
        if len(self._history) > 1:
            self._history.pop()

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
            replies.append(self._reply_of(scripted) if scripted else episode.table.lexicalize(str(choice)))
            results = _results_at(self._script, len(dialog) + 1) if scripted else self._search(replies[-1])
            dialog += (scripted or Exchange(user, replies[-1]), *results)
            if scripted or not (results or self._silence[choice.template.text] > 0):
                break
            user = SILENCE
        self._history.append(dialog)
        trace = MemoryTrace(" ".join(places[0][1].query), known_entities(*places[-1]), tuple(steps), {})
        return Turn(tuple(replies), trace)

    def _scripted(self, dialog: Dialog, user: str) -> Exchange | None:
        if len(dialog) < len(self._script) and dialog == self._script[: len(dialog)]:
            line = self._script[len(dialog)]
            if isinstance(line, Exchange) and line.user == user:
                return line
        return None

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


def known_entities(episode: Episode, decision: Decision) -> dict[str, str]:
    """The lookup table as it stood at a decision."""
    return {name: value for name, value in episode.table.to_json().items() if f"[{name}]" in decision.at_hand}


def _results_at(dialog: Dialog, start: int) -> Dialog:
    return tuple(takewhile(lambda line: isinstance(line, Fact), dialog[start:]))


def load_babi_agent(folder: Path, checkpoint: Path, place: Bookmark) -> BabiAgent:
    """An agent that follows a test dialog up to the bookmarked response, and then decides for itself."""
    trained = load_checkpoint(checkpoint)
    source = BabiTask(folder, place.task, permuted=trained.card.corpus == "permuted")
    dialogs = source.dialogs("tst-OOV" if place.oov else "tst")
    dialogs = [dialog for dialog in dialogs if any(isinstance(line, Exchange) for line in dialog)]
    try:
        dialog = dialogs[place.dialog]
        end = [index for index, line in enumerate(dialog) if isinstance(line, Exchange)][place.response]
    except IndexError:
        raise InputError("the dialog that this chat continues is no longer in the corpus", folder) from None
    return BabiAgent(source, trained, dialogs, dialog[:end])
