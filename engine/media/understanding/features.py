"""What each step sees of a turn and of the question that it answers."""

from collections.abc import Sequence

from dqchat.engine.media.understanding.concepts import WORD, Segment
from dqchat.engine.media.understanding.units import RARE, Unit

_REACH = 7
_SHORT_CLAUSE = 4
_STOPS = frozenset(".!?;,")
_EDGE = "|"
NEGATION, _CONTRAST = "negation", "contrast"


class Turn:
    def __init__(self, units: Sequence[Unit], asks: str | None, confirming: Sequence[str]) -> None:
        self.units = units
        symbols = [unit.symbol for unit in units]
        self._negations = [unit.cue == NEGATION for unit in units]
        self._symbols = [*symbols, _EDGE, _EDGE, _EDGE]  # Negative positions wrap round to the edge too.
        self._asks = f"asks {asks}"
        length = sum(symbol not in _STOPS for symbol in symbols)
        self._shared = [self._asks, f"length {min(length, 4) if length < 9 else 9}"]
        # That nothing else is said is evidence too, and so it needs a feature of its own.
        said = " ".join(symbol for symbol in symbols if symbol not in _STOPS)
        self._shared += [f"turn {said}", f"turn {said} {self._asks}"] if length <= 3 else []
        self._last = max((i for i, symbol in enumerate(symbols) if symbol not in _STOPS), default=0)
        self._confirming = [f"confirming {key}" for key in confirming] if len(confirming) <= 2 else []
        self._clauses: list[tuple[int, int]] = []
        start = 0
        for end, symbol in enumerate(self._symbols[: len(units) + 1]):
            if symbol in _STOPS or end == len(units):
                self._clauses += [(start, end)] * (end + 1 - start)
                start = end + 1

    def of_unit(self, i: int) -> list[str]:
        """For step 1, all but the tags so far."""
        s, unit = self._symbols, self.units[i]
        features = self._around(i, i + 1)
        features += [
            f"0 {s[i]}",
            f"0 {s[i]} {self._asks}",
            f"-1 0 {s[i - 1]} {s[i]}",
            f"0 1 {s[i]} {s[i + 1]}",
        ]
        features += [f"is {detail}" for detail in unit.details]
        opening, closing = self._clauses[i]
        features.append(f"0 {s[i]} negated {any(self._negations[max(opening, i - 4) : min(closing, i + 5)])}")
        if unit.cue or unit.symbol == RARE:
            features += [f"cue {unit.cue}", f"cue {unit.cue} {self._asks}"]
        if closing - opening <= _SHORT_CLAUSE:
            features.append(f"clause {' '.join(s[opening:closing])}")
        if unit.kind != WORD:
            features += self._confirming
            features += self._entities_near(i)
        return features

    def of_segment(self, segment: Segment, previous: Segment | None) -> list[str]:
        """For step 2, where `previous` already has its act."""
        start, end, concept, _ = segment
        features = self._around(start, end)
        features += [f"concept {concept}", f"concept {concept} {self._asks}"]
        features += {f"in {symbol}": None for symbol in self._symbols[start:end][:_REACH]}
        features += [f"is {detail}" for detail in self.units[start].details]
        if previous is not None:
            link = " ".join(self._symbols[previous.end : start]) if start - previous.end <= 3 else "far"
            same = previous.concept == concept
            features += [f"after {previous.act} {same}", f"after {previous.act} by {link}"]
            features += [f"after {previous.concept}"]
            features += {f"since {symbol}": None for symbol in self._symbols[previous.end : start][-_REACH:]}
        return features

    def _around(self, start: int, end: int) -> list[str]:
        s = self._symbols
        opening, closing = self._clauses[start][0], self._clauses[end - 1][1]
        features = [
            *self._shared,
            f"-1 {s[start - 1]}",
            f"-2 {s[start - 2]}",
            f"-3 {s[start - 3]}",
            f"1 {s[end]}",
            f"2 {s[end + 1]}",
            f"3 {s[end + 2]}",
            f"-2 -1 {s[start - 2]} {s[start - 1]}",
            f"1 2 {s[end]} {s[end + 1]}",
            f"then {min(max(self._last + 1 - end, 0), 4)} more",
            f"opens {s[opening]}",
            f"closes {s[closing]}",
            *self._cues(start, end),
        ]
        features += {f"left {symbol}": None for symbol in s[max(opening, start - _REACH) : start]}
        features += {f"right {symbol}": None for symbol in s[end : min(closing, end + _REACH)]}
        # The next clause can take this one back: "fine, but not at that price".
        features += {f"later {symbol}": None for symbol in s[closing + 1 : min(closing + 5, end + _REACH)]}
        return features

    def _cues(self, start: int, end: int) -> list[str]:
        """The nearest cue on each side, crossed with negation: "under 90" and "not over 90" agree."""
        opening, closing = self._clauses[start][0], self._clauses[end - 1][1]
        features = []
        sides = {
            "before": self.units[max(opening, start - _REACH) : start][::-1],
            "after": self.units[end : min(closing, end + 5)],
        }
        for side, units in sides.items():
            nearest, negated, blocked = None, False, False
            for unit in units:
                if unit.cue == _CONTRAST:
                    break
                negated = negated or unit.cue == NEGATION
                # A cue beyond another value of the same kind is that value's.
                blocked = blocked or unit.kind == self.units[start].kind != WORD
                if nearest is None and unit.cue != NEGATION and not blocked:
                    nearest = unit.cue
            cue = f"{side} {nearest} {negated}"
            features += [f"{side} negated {negated}", cue, f"{cue} {self.units[start].kind}"]
        return features

    def _entities_near(self, i: int) -> list[str]:
        before = (unit.kind for unit in reversed(self.units[max(0, i - _REACH) : i]) if unit.kind != WORD)
        after = (unit.kind for unit in self.units[i + 1 : i + _REACH] if unit.kind != WORD)
        kind = self.units[i].kind
        return [f"{kind} after {next(before, None)}", f"{kind} before {next(after, None)}"]


def of_history(previous_tag: str, last_valued: str) -> list[str]:
    """For step 1: the tag just before, and the last one that carried a value."""
    return [f"tag {previous_tag}", f"valued {last_valued}"]
