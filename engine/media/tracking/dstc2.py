"""Reading DSTC2 dialogs. What the live system had (log.json) is read apart from the answers (label.json)."""

import json
import zlib
from collections.abc import Callable
from functools import cache, partial
from math import exp, isfinite
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from dqchat.engine.media.frames import ANY, Concept
from dqchat.engine.media.ontology import Ontology
from dqchat.engine.media.state import Action, Concepts
from dqchat.kb.domain import Column, parse_domain
from dqchat.kb.errors import InputError
from dqchat.kb.files import read_text

Parsed = TypeVar("Parsed")


class LogTurn(NamedTuple):
    action: Action  # the system's last act
    slu: list[tuple[Concepts, float]]  # likeliest first
    asr: list[tuple[str, float]]  # with the recognizer's posteriors


class Call(NamedTuple):
    folder: Path
    caller: str
    turns: list[LogTurn]

    @property
    def held_out(self) -> bool:
        """Whether this caller is in the half that fitting leaves alone."""
        return zlib.crc32(self.caller.encode()) % 2 == 1


class Label(NamedTuple):
    goal: dict[str, str]
    said: Concepts


@cache
def dstc2_ontology() -> Ontology:
    search = {slot: {"kind": "category"} for slot in ("food", "area", "pricerange")}
    domain = parse_domain({"format": 1, "thing": "restaurant", "table": "none", "search": search})
    # The corpus has a slot for the name, which a domain keeps apart from its columns.
    return Ontology(replace(domain, search={"name": Column(kind="category", key="name"), **domain.search}))


def read_calls(folder: Path) -> list[Call]:
    if not folder.is_dir():
        raise InputError("there is no such folder", folder)
    calls = [_parse(path, partial(_call, path=path)) for path in sorted(folder.rglob("log.json"))]
    if not any(call.turns for call in calls):
        raise InputError("there is no DSTC2 dialog (a log.json with turns) under this folder", folder)
    return calls


def read_labels(call: Call) -> list[Label]:
    path = call.folder / "label.json"

    def labels(data: Any) -> list[Label]:
        if len(data["turns"]) != len(call.turns):
            raise InputError(
                f"it has {len(data['turns'])} turns, and its log.json has {len(call.turns)}", path
            )
        return [
            Label(
                {slot: _value(value) for slot, value in turn["goal-labels"].items()},
                _concepts(turn.get("semantics", {}).get("json", []), logged.action),
            )
            for turn, logged in zip(data["turns"], call.turns, strict=True)
        ]

    return _parse(path, labels)


def read_values(folder: Path) -> dict[str, list[str]]:
    """The values that each slot can take, from the challenge's ontology file."""
    path = next(folder.rglob("ontology_dstc2.json"), None)
    if path is None:
        raise InputError("there is no ontology_dstc2.json under this folder", folder)
    return _parse(
        path, lambda data: {slot: [*map(str, data["informable"][slot])] for slot in dstc2_ontology().slots}
    )


def _parse(path: Path, convert: Callable[[Any], Parsed]) -> Parsed:
    try:
        return convert(json.loads(read_text(path)))
    except json.JSONDecodeError as error:
        raise InputError(f"this is not valid JSON: {error.msg}", path, error.lineno) from None
    except KeyError as error:
        raise InputError(f"this is not in DSTC2's format: it lacks the key {error}", path) from None
    except (TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"this is not in DSTC2's format ({error})", path) from None


def _call(log: Any, path: Path) -> Call:
    turns = []
    for turn in log["turns"]:
        action = _action(turn["output"].get("dialog-acts", []))
        live = turn["input"]["live"]
        slu = [(_concepts(entry["slu-hyp"], action), float(entry["score"])) for entry in live["slu-hyps"]]
        asr = [(str(entry["asr-hyp"]), exp(min(0, entry["score"]))) for entry in live.get("asr-hyps", [])]
        if not all(isfinite(p) and p >= 0 for _, p in slu):
            raise ValueError("a score in slu-hyps is not a probability")
        turns.append(LogTurn(action, sorted(slu, key=lambda entry: -entry[1]), asr))
    return Call(path.parent, str(log.get("caller-id", path.parent.name)), turns)


def _action(acts: Any) -> Action:
    slots = dstc2_ontology().slots
    pairs: dict[str, list[tuple[str, str]]] = {}
    for act in acts:
        pairs.setdefault(act["act"], []).extend((slot, _value(value)) for slot, value in act["slots"])

    def spoken(*names: str) -> tuple[tuple[str, str], ...]:
        return tuple(pair for name in names for pair in pairs.get(name, []) if pair[0] in slots)

    if checked := spoken("expl-conf"):
        return Action("confirm", checked[0][0], checked, confirms=True)
    if choices := spoken("select"):
        return Action("repeat", choices[0][0], choices)
    if requested := [slot for _, slot in pairs.get("request", []) if slot in slots]:
        return Action("ask", requested[0], spoken("impl-conf"))
    if "canthelp" in pairs:
        return Action("relax", None, spoken("canthelp"))
    return Action("greet" if "welcomemsg" in pairs else "inform", None, spoken("inform"))


def _concepts(acts: Any, action: Action) -> Concepts:
    concepts = []
    for act in acts:
        if act["act"] in ("affirm", "negate"):
            concepts.append(Concept("answer", "yes" if act["act"] == "affirm" else "no"))
        elif act["act"] in ("inform", "deny"):
            for slot, value in act["slots"]:
                # "this" is whatever the system has just asked about.
                meant = action.asks if slot == "this" else slot
                if meant in dstc2_ontology().slots:
                    concepts.append(Concept(act["act"], meant, _value(value)))
    return tuple(concepts)


def _value(value: object) -> str:
    return ANY if value == "dontcare" else str(value)
