"""Head counts that take some arithmetic."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from dqchat.engine.language.lexicon import Phrases, phrases
from dqchat.engine.language.numbers import counted_at, number_openers, read_number, read_whole
from dqchat.engine.language.tokens import Span, Token, Words, scan


class _Who(Enum):
    SPEAKER = auto()
    COMPANION = auto()  # "my wife", "three friends": the speaker is not among them.
    KIND = auto()  # "2 adults"
    EVERYONE = auto()  # "4 people"
    NUMBER = auto()


class _Group(NamedTuple):
    end: int
    who: _Who
    size: int | None
    plain: bool = False  # Its numeral says it all, as in "4 adults".


_NOUNS = {
    "companion": _Who.COMPANION,
    "pair": _Who.COMPANION,
    "couple": _Who.KIND,
    "kind": _Who.KIND,
    "everyone": _Who.EVERYONE,
}
_LONGEST_GROUP = 7
_MOST_GROUPS = 12


def find_parties(tokens: Sequence[Token], lang: str = "en") -> list[Span[int]]:
    """Head counts that need arithmetic or have no numeral: "me and my wife", "4 adults and 2 kids"."""
    cues = _party_cues(lang)
    endings = _person_endings(lang)
    marks = [i for i, token in enumerate(tokens) if token.text in cues or token.text.endswith(endings)]
    if not marks:
        return []
    words = Words(tokens)
    openers = _party_openers(lang)
    near = sorted({i for mark in marks for i in range(max(0, mark - _LONGEST_GROUP), mark + 1)})
    starts = [i for i in near if words[i] in openers or words[i].isdecimal()]
    return scan(starts, lambda start: _read_party(words, start, lang))


@cache
def _party_cues(lang: str) -> frozenset[str]:
    """Words of which every such head count holds at least one."""
    lexicon = phrases(lang, "parties")
    names = ("companion", "pair", "couple", "kind", "whole", "alone", "speaker", "adding", "age")
    cues = {key[-1] for name in names for key in lexicon[name].values}
    return frozenset(cues | lexicon["groups_of"].first_words)


@cache
def _person_endings(lang: str) -> tuple[str, ...]:
    return tuple(ending for (ending,) in phrases(lang, "parties")["person_endings"].values)


@cache
def _party_openers(lang: str) -> frozenset[str]:
    lexicon = phrases(lang, "parties")
    names = ("companion", "whole", "alone", "speaker", "subject", "third_person", "possessive", "article")
    return number_openers(lang).union(*(lexicon[name].first_words for name in names))


def _read_party(words: Words, start: int, lang: str) -> Span[int] | None:
    lexicon = phrases(lang, "parties")
    if words[start] in lexicon["alone"] and not words[start - 1].isalnum() and not words[start + 1].isalnum():
        return Span(start, start + 1, 1)
    if whole := lexicon["whole"].at(words, start):
        # "just me and my son" goes on, and so does "un couple avec deux enfants".
        first = _Group(whole.end, _Who.SPEAKER, whole.value)
    elif (group := _read_group(words, start, lang)) is not None:
        first = group
    else:
        return None
    groups = _read_list(words, first, lang)
    end = groups[-1].end
    if first.who in (_Who.EVERYONE, _Who.NUMBER) and first.size is not None:
        including = lexicon["including"].at(words, first.end + (words[first.end] in (",", "(")))
        if including and (part := _read_group(words, including.end, lang)):
            return Span(start, _read_list(words, part, lang)[-1].end, first.size)
        if len(groups) > 2 and first.size == sum(group.size or 0 for group in groups[1:]):
            return Span(start, end, first.size)
    if any(group.size is None for group in groups):
        return None
    # The speaker counts once, even as "me, myself and I".
    speakers = max((group.size or 0 for group in groups if group.who is _Who.SPEAKER), default=0)
    size = speakers + sum(group.size or 0 for group in groups if group.who is not _Who.SPEAKER)
    if first.who is _Who.COMPANION and not speakers and lexicon["bringing"].before(words, start):
        return Span(start, end, size + (2 if words[start] in lexicon["shared"] else 1))  # "with our son"
    if len(groups) > 1 or whole:
        return Span(start, end, size)
    if first.who is _Who.SPEAKER:
        alone = len(words) <= 2 and not words[end].isalnum() and not words[start - 1].isalnum()
        return Span(start, end, 1) if alone else None
    if first.plain or size < 2:
        return None
    return (
        Span(start, end, size)
        if first.who is _Who.KIND or lexicon["beneficiary"].before(words, start)
        else None
    )


def _read_list(words: Words, first: _Group, lang: str) -> list[_Group]:
    lexicon = phrases(lang, "parties")
    groups = [first]
    while len(groups) < _MOST_GROUPS:
        last = groups[-1]
        after_comma = last.end + (words[last.end] in (",", ":", "("))
        start = lexicon["joiner"].skip(words, after_comma)
        if start == after_comma and len(groups) > 1:
            start = _after_bridge(words, after_comma, lexicon)
        group = _read_group(words, start, lang)
        if group is None:
            break
        joined, added = start > after_comma, words[after_comma] in lexicon["adding"]
        if group.who is _Who.NUMBER and not (added and not _counts_things(words, group.end, lang)):
            break
        if last.who is _Who.NUMBER and not joined:
            break
        if words[start] in lexicon["subject"] and not (joined and last.who is _Who.COMPANION):
            break
        adds = added or (joined and last.who in (_Who.SPEAKER, _Who.COMPANION) and len(groups) == 1)
        if group.who is _Who.EVERYONE and not adds:
            break
        if (
            first.who is _Who.SPEAKER
            and len(groups) == 1
            and start == last.end
            and group.who is not _Who.COMPANION
        ):
            break  # "find me 2 adult tickets"
        groups.append(group)
    # In "for 7, and my brother has just married", the last one starts a sentence of its own.
    last, follower = groups[-1], words[groups[-1].end]
    if len(groups) > 1 and all(
        words[i] == "," or words[i] in lexicon["vocative"] for i in range(groups[-2].end, last.end)
    ):
        groups.pop()  # "just me, mate"
    elif (
        len(groups) > 1
        and last.who is _Who.COMPANION
        and follower.isalpha()
        and follower not in lexicon["after_party"]
    ):
        counted = first.who in (_Who.NUMBER, _Who.EVERYONE)
        joiner = lexicon["joiner"].at(words, groups[-2].end + (words[groups[-2].end] == ","))
        if counted or not (joiner or _after_bridge(words, groups[-2].end, lexicon) > groups[-2].end):
            groups.pop()
    # "4 people, me and three friends" restates the count, and only "and" or "plus" adds to it.
    restated = first.who is _Who.EVERYONE and not lexicon["joiner"].at(words, first.end)
    if restated and first.size != sum(group.size or 0 for group in groups[1:]):
        return [first]
    return groups


def _after_bridge(words: Words, start: int, lexicon: dict[str, Phrases[int]]) -> int:
    """Past the verb in "my wife and I will be coming with our son"."""
    position = start
    while words[position] in lexicon["bridge"]:
        position += 1
    bringing = lexicon["bringing"].at(words, position)
    return bringing.end if bringing else start


def _counts_things(words: Words, position: int, lang: str) -> bool:
    return words[position].isalpha() and (
        words[position] in phrases(lang, "numbers")["counted"] or words[position].endswith("s")
    )


def _read_group(words: Words, start: int, lang: str) -> _Group | None:
    """One member of a list of people, such as "me", "our 2 little girls" or "three of my friends"."""
    lexicon = phrases(lang, "parties")
    if speaker := lexicon["speaker"].at(words, start) or lexicon["subject"].at(words, start):
        return _Group(speaker.end, _Who.SPEAKER, 1)
    listed = words[start + 1] == "," or words[start + 1] in lexicon["joiner"]
    if words[start] in lexicon["third_person"] and listed and not _is_an_object(words, start, lexicon):
        return _Group(start + 1, _Who.COMPANION, 1)
    owner = lexicon["possessive"].at(words, start)
    position = owner.end if owner else start
    if aged := _read_aged(words, position, lang):
        return aged._replace(who=_Who.COMPANION) if owner else aged
    count = read_whole(words, position, lang)
    if count is None and not owner:
        position = lexicon["article"].skip(words, position)
        count = read_whole(words, position, lang)
    if count:
        owner = owner or lexicon["possessive"].at(words, count.end)
        position = max(count.end, owner.end if owner else 0)
    noun = _read_noun(words, position, lexicon)
    if noun is None and count and _describes_someone(words, position, lang):
        noun = _read_noun(words, position + 1, lexicon)
    if noun is None and position > start and _stands_for_someone(words, start, position, lang):
        noun = Span(position, position + 1, "companion")
    if count and (each := _size_of_each(words, position, lang)):
        return _Group(each.end, _Who.KIND, count.value * each.value)
    if noun is None:
        if count is None or owner:
            return None
        return _Group(count.end, _Who.NUMBER, count.value, plain=True)
    size = count.value if count else None
    last = words[noun.end - 1]
    if noun.value == "pair":
        size = size or 2
    elif size is None and (last in lexicon["singular"] or not (last[-1] == "s" or last in lexicon["plural"])):
        size = 1
    if noun.value == "couple" and size:
        size *= 2
    who = _Who.COMPANION if owner else _NOUNS[noun.value]
    return _Group(
        _after_ages(words, noun.end, lang), who, size, plain=count is not None and size == count.value
    )


def _read_aged(words: Words, start: int, lang: str) -> _Group | None:
    """People who are named by their age: "a 6 year old", "two 10-year-olds", "6 year old son"."""
    lexicon = phrases(lang, "parties")
    count = read_whole(words, start, lang)
    for position in (lexicon["article"].skip(words, start), *([count.end] if count else [])):
        age = read_whole(words, position, lang)
        if age and (unit := lexicon["age"].at(words, age.end + (words[age.end] == "-"))):
            noun = _read_noun(words, unit.end, lexicon)
            if noun is None and words[unit.end] in lexicon["no_guest"]:
                return None
            size = (
                count.value if count and position == count.end else 2 if noun and noun.value == "pair" else 1
            )
            return _Group((noun or unit).end, _Who.KIND, size)
    return None


def _after_ages(words: Words, start: int, lang: str) -> int:
    """Past the ages in "2 kids aged 5 and 7" or "un enfant de 6 ans", which count no one."""
    lexicon = phrases(lang, "parties")
    lead = lexicon["before_ages"].at(words, start)
    end = position = lead.end if lead else start
    while lead and (age := read_whole(words, position, lang)):
        if years := lexicon["after_ages"].at(words, age.end):
            return years.end + (words[years.end] == ")")
        if counted_at(words, age.end, lang) or _read_noun(words, age.end, lexicon):
            break
        end = age.end
        position = lexicon["joiner"].skip(words, end + (words[end] == ","))
    is_marked = (
        lead
        and end > lead.end
        and (words[end] == ")" or phrases(lang, "amounts")["aged"].before(words, lead.end))
    )
    return end + (words[end] == ")") if is_marked else start


def _is_an_object(words: Words, start: int, lexicon: dict[str, Phrases[int]]) -> bool:
    """Tells "I asked her and my sister" from "for her and my sister"."""
    before = words[start - 1]
    return before.isalpha() and before not in lexicon["joiner"] and before not in lexicon["beneficiary"]


def _size_of_each(words: Words, position: int, lang: str) -> Span[int] | None:
    """The four of "two families of four"."""
    groups = phrases(lang, "parties")["groups_of"].at(words, position)
    return groups and read_whole(words, groups.end, lang)


def _describes_someone(words: Words, position: int, lang: str) -> bool:
    """Whether an unlisted word may be an adjective, as in "two running buddies"."""
    lexicon, word = phrases(lang, "parties"), words[position]
    linking = any(word in lexicon[name] for name in ("after_party", "joiner", "bringing", "including"))
    counted = word in phrases(lang, "numbers")["counted"] or word in lexicon["no_guest"]
    return len(word) > 3 and word.isalpha() and not (linking or counted or word.endswith("s"))


def _stands_for_someone(words: Words, start: int, noun: int, lang: str) -> bool:
    """Whether an unlisted noun is a person: "me and my X", "my X and I", "18 students and 2 teachers"."""
    lexicon, word = phrases(lang, "parties"), words[noun]
    is_thing = word in lexicon["no_guest"] or word.removesuffix("s") in lexicon["no_guest"]
    if len(word) < 3 or not word.isalpha() or is_thing or word in phrases(lang, "numbers")["counted"]:
        return False
    if word in lexicon["after_party"] or word in lexicon["joiner"] or read_number(words, noun, lang):
        return False
    endings = _person_endings(lang)
    if words[start - 1] in lexicon["joiner"] and words[start - 1] not in lexicon["bringing"]:
        if words[noun + 1].isalpha() and words[noun + 1] not in lexicon["after_party"]:
            return False
        if words[start - 2] in lexicon["speaker"] or words[start - 2] in lexicon["subject"]:
            return True
        listed = any(words[start - 2] in lexicon[name] for name in ("kind", "companion"))
        return (listed or words[start - 2].endswith(endings)) and word.endswith(endings)
    if word.endswith(endings) and read_whole(words, start, lang) and words[noun + 1] in lexicon["joiner"]:
        return True
    speaker = words[noun + 2] in lexicon["speaker"] or words[noun + 2] in lexicon["subject"]
    return words[noun + 1] in lexicon["joiner"] and speaker and not words[start - 1].isalpha()


def _read_noun(words: Words, start: int, lexicon: dict[str, Phrases[int]]) -> Span[str] | None:
    """A word for people, after any adjectives, with the list that it is from."""
    best = None
    position = start
    for _ in range(3):
        for name in _NOUNS:
            if (noun := lexicon[name].at(words, position)) and (best is None or noun.end > best.end):
                best = Span(start, noun.end, name)
        adjective = lexicon["adjective"].at(words, position)
        if adjective is None:
            break
        position = adjective.end
    return best
