"""The replies that a user may pick from when they correct one."""

import torch

from dqchat.engine.restaurant.chat.memory import Memory
from dqchat.engine.restaurant.entities import PLACEHOLDER
from dqchat.engine.restaurant.episodes import SAME, Choice
from dqchat.engine.restaurant.model import Model

LIKELIEST = 10


@torch.inference_mode()
def alternatives(model: Model, memory: Memory) -> list[Choice]:
    """The network's likeliest candidates, then every fillable reply and every change of a single slot."""
    decision = memory.decision()
    episode = memory.copy().episode
    episode.decisions.append(decision)
    scores, _ = model.scores([episode], fillable_only=True)
    choices = [choice for choice, _ in model.candidates.ranking(scores, 0, LIKELIEST)]
    for template in model.candidates.templates:
        if not template.needs <= decision.at_hand:
            continue
        if not template.holes:
            choices.append(Choice(template))
        for hole in template.holes:
            for filler in model.holes[hole]:
                if filler in decision.at_hand or not (
                    PLACEHOLDER.fullmatch(filler) or filler == f"{hole}:{SAME}"
                ):
                    fillers = (filler if other == hole else f"{other}:{SAME}" for other in template.holes)
                    choices.append(Choice(template, tuple(fillers)))
    return choices
