"""From the judge's separate verdicts to the likeliest whole readings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod

from dqchat.engine.language.quantities import Kind
from dqchat.engine.understanding.claims import Claim
from dqchat.engine.understanding.meaning import mentions_of
from dqchat.engine.understanding.proposals import Turn
from dqchat.engine.understanding.reading import Act, Reading, Role
from dqchat.engine.understanding.relations import ROWS, Relation
from dqchat.kb.domain import ARRIVAL, DEPARTURE

BEAM = 16
N_BEST = 6
NEGLIGIBLE = 0.015
SECOND_VALUE = 0.15  # weighs the odds of a second plain value for one column, which is usually another's
BACKWARD_STAY = 0.01
SPLIT_RANGE = 0.05  # weighs the odds that the ends of a range go to two columns

_COURTESIES = (Act.START, Act.HELLO, Act.THANKS)  # too slight to be worth a reading each way

Options = Sequence[Claim]  # what one span or column may be saying. They exclude each other


@dataclass(frozen=True, slots=True)
class _Draft:
    probability: float = 1.0
    claims: tuple[Claim, ...] = ()
    passed: tuple[Options, ...] = ()  # the verdicts that it goes without
    acts: frozenset[Act] = frozenset()


def compose(turn: Turn, acts: Mapping[Act, float], verdicts: Sequence[Options]) -> list[Reading]:
    """A beam search over the verdicts, surest first. Claims on the same words share their probability."""
    verdicts = sorted(
        (options for options in verdicts if _mass(options) > NEGLIGIBLE), key=_mass, reverse=True
    )
    drafts = [_Draft(acts=frozenset(act for act in _COURTESIES if acts.get(act, 0) > 0.5))]
    for options in verdicts:
        rivalry = sum(_mass(other) for other in verdicts if _are_rivals(turn, options[0], other[0]))
        drafts = _best([new for draft in drafts for new in _extended(turn, draft, options, rivalry)])
    for act, chance in acts.items():
        if chance > NEGLIGIBLE and act not in _COURTESIES:
            done = [replace(d, probability=d.probability * chance, acts=d.acts | {act}) for d in drafts]
            drafts = _best(done + [replace(d, probability=d.probability * (1 - chance)) for d in drafts])
    readings: dict[object, Reading] = {}
    for draft in drafts:
        mentions = mentions_of(turn, draft.acts, draft.claims)
        said = (replace(m, start=0, end=0, probability=1) for m in mentions if m.role is not Role.ASIDE)
        sense = draft.acts, frozenset(said)
        same = readings.get(sense, Reading(draft.acts, mentions, 0))
        readings[sense] = replace(same, probability=same.probability + draft.probability)
    return sorted(readings.values(), key=lambda reading: -reading.probability)[:N_BEST]


def _extended(turn: Turn, draft: _Draft, options: Options, rivalry: float) -> list[_Draft]:
    first = options[0]
    if any(_are_rivals(turn, first, claim) for claim in draft.claims):
        return [draft]
    # What its rivals have passed up is this verdict's to share.
    left = max(1, rivalry) - sum(_mass(other) for other in draft.passed if _are_rivals(turn, first, other[0]))
    weights = [prod(_company(turn, option, claim) for claim in draft.claims) for option in options]
    shares = [weight * option.probability for weight, option in zip(weights, options, strict=True)]
    rest = max(left - _mass(options), 1e-4)
    scale = draft.probability / (rest + sum(shares))
    return [
        replace(draft, probability=rest * scale, passed=(*draft.passed, options)),
        *(
            replace(draft, probability=share * scale, claims=(*draft.claims, option))
            for share, option in zip(shares, options, strict=True)
        ),
    ]


def _are_rivals(turn: Turn, one: Claim, other: Claim) -> bool:
    """Whether two claims need the same words. Only a value takes its words for itself."""
    if one is other:
        return True
    if not (one.start < other.end and other.start < one.end):
        return False
    if one.column != other.column and one.proposal and other.proposal:
        quantities = one.proposal.quantity, other.proposal.quantity
        kinds = {quantity.kind if quantity else None for quantity in quantities}
        # "2 rooms for 2 each" is also a head count, and "this weekend" also a length of stay.
        if len(kinds) == 2 and kinds in ({Kind.PEOPLE, Kind.NUMBER}, {Kind.DATE, Kind.STAY}):
            return (one.start, one.end) == (other.start, other.end) and Kind.PEOPLE in kinds
    takers = [
        claim.proposal or claim.relation in (Relation.UNLISTED, Relation.ASIDE) for claim in (one, other)
    ]
    return all(takers) or one.column == other.column


def _company(turn: Turn, one: Claim, other: Claim) -> float:
    """How much less likely a claim is once another is made."""
    kind = turn.table.columns[one.column].kind if one.column else ""
    if one.proposal and other.proposal and kind == "number" == turn.table.columns[other.column].kind:
        for start, end in turn.ranges():
            if one.proposal.overlaps(start, end) and other.proposal.overlaps(start, end):
                return SPLIT_RANGE if one.column != other.column else 1 / SPLIT_RANGE
    proposals = [claim.proposal for claim in (one, other) if claim.proposal]
    values = [p.value for p in proposals if not (p.likeness and p.likeness.entry.lacking)]
    if len(values) < 2 or not one.relation is other.relation is Relation.IS:
        return 1
    if {one.column, other.column} == {ARRIVAL, DEPARTURE}:  # a stay ends after it begins
        arrival, departure = values if one.column == ARRIVAL else values[::-1]
        return 1 if str(arrival) < str(departure) else BACKWARD_STAY
    if one.column != other.column:
        return 1
    if values[0] == values[1] or kind == "list" or one.column == ROWS:
        return 1
    return SECOND_VALUE if kind == "category" else 0


def _mass(options: Options) -> float:
    return sum(option.probability for option in options)


def _best(drafts: list[_Draft]) -> list[_Draft]:
    drafts.sort(key=lambda draft: -draft.probability)
    return [draft for draft in drafts[:BEAM] if draft.probability > NEGLIGIBLE * drafts[0].probability / 4]
