"""The reader of both managers: finders propose, a small encoder judges, and the verdicts are composed."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from dqchat.engine.language.quantities import Kind, Quantity
from dqchat.engine.storage import open_session
from dqchat.engine.understanding.claims import Claim
from dqchat.engine.understanding.composition import NEGLIGIBLE, Options, compose
from dqchat.engine.understanding.glossary import Taught
from dqchat.engine.understanding.packing import NAMING_STEPS, Packed, pack
from dqchat.engine.understanding.proposals import Proposal, Turn, kept_tables
from dqchat.engine.understanding.reading import Act, Context, Reading
from dqchat.engine.understanding.relations import Relation, of_column, of_value
from dqchat.engine.understanding.vocabulary import Floats, Vocabulary
from dqchat.kb.domain import ARRIVAL, DEPARTURE, Column
from dqchat.kb.errors import InputError
from dqchat.kb.query import Constraint
from dqchat.kb.search import Catalog

JUDGE_FILE = "judge.onnx"
INPUTS = ("vectors", "pieces", "positions", "features", "links")
CERTAIN, LIKELY = 30.0, 4.0  # in log-odds
PLACES = {relation: place for place, relation in enumerate(Relation)}


class JudgeReader:
    def __init__(self, folder: Path, taught: Taught) -> None:
        if not (folder / JUDGE_FILE).is_file():
            raise InputError(f"this is not the folder of a reader: it has no {JUDGE_FILE}", folder)
        try:
            self._session = open_session((folder / JUDGE_FILE).read_bytes())
            self._vocabulary = Vocabulary(folder)
        except InputError:
            raise
        except Exception:  # the libraries' errors have no base of their own
            raise InputError("this reader is damaged, or lacks one of its files", folder) from None
        self._table = kept_tables(self._vocabulary, taught)

    def read(self, text: str, catalog: Catalog, context: Context) -> Sequence[Reading]:
        turn = Turn(text, self._table(catalog, context.lang), context)
        if not turn.words:
            return [Reading()]
        packed = pack(turn, self._vocabulary)
        feed = {name: getattr(packed, name)[None] for name in INPUTS}
        acts, relations, pointers = (logits[0] for logits in self._session.run(None, feed))
        chances = dict(zip(Act, _sigmoid(acts).tolist(), strict=True))
        return compose(turn, chances, list(filter(None, _verdicts(turn, packed, relations, pointers))))


def _verdicts(turn: Turn, packed: Packed, relations: Floats, pointers: Floats) -> Iterator[Options]:
    columns, details = turn.table.columns, turn.table.domain.details
    for proposal, place in packed.proposals:
        chances = _chances(relations[place], of_value(columns[proposal.column]), _leaning(turn, proposal))
        yield [Claim(proposal.start, proposal.end, proposal.column, *chance, proposal) for chance in chances]
    for key, place in packed.columns.items():
        if chances := _chances(relations[place], of_column(columns[key], key in details)):
            start, end = _pointed(pointers[place, packed.words])
            # The "later" of "a week later" moves no time, and the "mer." of "mer. 14 juil." is no sea view.
            owners = (Kind.CHANGE, Kind.DATE) if columns[key].kind == "flag" else (Kind.CHANGE,)
            owned = [turn.place(one.start, one.end) for one in turn.quantities if one.kind in owners]
            if not any(first <= start < end <= last for first, last in owned):
                yield [Claim(start, end, key, *chance) for chance in chances]
    # A quantity that no column takes is passed over only if the judge finds it beside the point.
    for start, end in dict.fromkeys(turn.place(quantity.start, quantity.end) for quantity in turn.quantities):
        chances = _chances(relations[packed.words[start]], (Relation.ASIDE,))
        yield [Claim(start, end, "", *chance) for chance in chances]


def _leaning(turn: Turn, proposal: Proposal) -> float:
    """Log-odds to add to the judge's, for what the user, the table or the question has all but settled."""
    quantity, key, context = proposal.quantity, proposal.column, turn.context
    if not quantity:
        return CERTAIN if proposal.likeness and proposal.likeness.entry.source == "taught" else 0
    if quantity.kind is Kind.NUMBER and (quantity.unit or quantity.currency):
        return _leaning_of_unit(turn, quantity, turn.table.columns[key])
    following = [word for word in turn.words[proposal.end : proposal.end + 3] if word != ","]
    if key in context.held and following[:2] == ["not", str(context.held[key].single)]:
        return CERTAIN  # "3, not 33" corrects whichever column holds 33
    if context.prompt != "question":
        return 0
    if key in (ARRIVAL, DEPARTURE) and Constraint.of(proposal.value or "") == context.held.get(ARRIVAL):
        return CERTAIN if key == ARRIVAL else -CERTAIN  # no stay ends on the day that it begins
    is_whole_answer = proposal.start <= 1 and proposal.end >= len(turn.words) - 1
    return LIKELY if is_whole_answer and context.asked == (key,) else 0


def _leaning_of_unit(turn: Turn, quantity: Quantity, column: Column) -> float:
    if quantity.currency:
        return 0 if column.currency or column.bands else -LIKELY
    is_new = column.key in turn.table.domain.details.keys() - turn.context.held and not turn.context.offered
    if is_new and quantity.unit == column.unit == "room":  # "a double room" books one
        return CERTAIN
    if quantity.bare:
        return 0
    naming = turn.table.glossary.unit_naming(quantity.unit)
    fit, best = naming[column.key][0], max(strengths[0] for strengths in naming.values())
    is_foreign = (best > NAMING_STEPS[-1] or column.currency) and fit < NAMING_STEPS[1]
    return LIKELY if fit > NAMING_STEPS[-1] else -LIKELY if is_foreign else 0


def _chances(
    logits: Floats, possible: Sequence[Relation], leaning: float = 0
) -> list[tuple[Relation, float]]:
    """The relations that are not negligible, likeliest first."""
    chosen = logits[[PLACES[relation] for relation in (Relation.NONE, *possible)]]
    chosen[0] -= leaning
    weights = np.exp(chosen - chosen.max())
    shares = weights[1:] / weights.sum()
    ranked = sorted(zip(possible, shares.tolist(), strict=True), key=lambda chance: -chance[1])
    return [chance for chance in ranked if chance[1] > NEGLIGIBLE]


def _pointed(logits: Floats) -> tuple[int, int]:
    """The run of words around the one that a column points to most."""
    chances = _sigmoid(logits)
    start = end = int(chances.argmax())
    least = chances[start] / 2
    while start and chances[start - 1] > least:
        start -= 1
    while end < len(chances) and chances[end] > least:
        end += 1
    return start, end


def _sigmoid(logits: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    return chances
