"""The act behind a reply of task 6, whose systems have several wordings for each."""

import re

# The first that matches. They cover the training split's replies.
_ACTS = {
    "api_call": r"^api_call",
    "welcome": r"^Hello",
    "bye": r"^you are welcome",
    "anything_else": r"help you with anything else",
    "repeat": r"can't hear you|tell me again",
    "no_match": r"there is no",
    "select": r"^Sorry would you like",
    "confirm": r"right\?$|^Did you say",
    "request_food": r"What (kind|type) of food",
    "request_area": r"What part of town|[WT]hat area",
    "request_price": r"price range\?$|What price",
    "inform_phone": r"phone number",
    "inform_post_code": r"post code",
    "inform_address": r" is on ",
    "offer": r" is (a|in) | serves |price range at",
}
_PATTERNS = {act: re.compile(pattern, re.IGNORECASE) for act, pattern in _ACTS.items()}


def act_of(reply: str) -> str:
    """A reply that fits no act is an act of its own."""
    return next((act for act, pattern in _PATTERNS.items() if pattern.search(reply)), reply)
