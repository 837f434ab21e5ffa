"""Every response of a scored run, as JSON Lines."""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from dqchat.engine.restaurant.experiments import Result
from dqchat.engine.restaurant.model import Model
from dqchat.engine.restaurant.runs import Observer, Report, unobserved
from dqchat.kb.files import write_atomically

FORMAT = 1
ATTENTION_DIGITS = 4


def export_predictions(
    result: Result, path: Path, *, attention: bool = True, observer: Observer = unobserved
) -> None:
    """Write a line with the run's record, then a line for each response."""
    insights = _insights(result, observer) if attention else {}
    lines = [{"kind": "predictions", "format": FORMAT, **result.record}]
    for dialog, (eval_dialog, answers) in enumerate(
        zip(result.eval_dialogs, result.marks.answers, strict=True)
    ):
        parts = zip(result.decisions(dialog), eval_dialog.questions, answers, strict=True)
        lines += [
            {
                "dialog": dialog + 1,
                "response": number + 1,
                "query": result.as_seen(decision.query),
                "expected": question.expected,
                "expected_templates": [str(choice) for choice in decision.right],
                "said": answer.said,
                "template": str(answer.choice),
                "right": answer.right,
                **insights.get((dialog, number), {}),
            }
            for number, ((_, decision), question, answer) in enumerate(parts)
        ]
    write_atomically(path, msgspec.json.Encoder().encode_lines(lines))


def _insights(result: Result, observer: Observer) -> dict[tuple[int, int], dict[str, Any]]:
    """A network's probability, memories and attention by (dialog, response), from a pass an episode."""
    if not isinstance(result.model, Model):
        return {}
    episodes, starts = [], []
    for dialog, eval_dialog in enumerate(result.eval_dialogs):
        response = 0
        for episode in filter(lambda episode: episode.decisions, eval_dialog.episodes):
            episodes.append(episode)
            starts.append((dialog, response))
            response += len(episode.decisions)
    as_seen, insights = cache(result.as_seen), {}
    weighed = result.model.weigh(episodes, fillable_only=not result.record["all_templates"])
    for done, (number, probabilities, hops) in enumerate(weighed, start=1):
        (dialog, first), episode = starts[number], episodes[number]
        memories = list(map(as_seen, episode.memories))
        for row, decision in enumerate(episode.decisions):
            weights = np.array([hop[row, : decision.visible] for hop in hops], dtype=float)
            insights[dialog, first + row] = {
                "probability": probabilities[row],
                "memories": memories[: decision.visible],
                # Encoded at once, as millions of floats would fill the memory.
                "attention": msgspec.Raw(msgspec.json.encode(weights.round(ATTENTION_DIGITS).tolist())),
            }
        observer(Report("Exporting predictions", done / len(episodes)))
    return insights
