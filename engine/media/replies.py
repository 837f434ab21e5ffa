"""Master actions in words."""

from collections.abc import Iterator

from dqchat.engine.media.frames import ANY
from dqchat.engine.media.goal import CITY, INDEX, MAX_NIGHTS, Search, known, stay
from dqchat.engine.media.state import DISPUTED, Action, Concepts, State
from dqchat.engine.media.wording import STAY_SLOTS, Wording
from dqchat.kb.hotels import FACILITIES, Hotel, cheapest, dearest

MOST_CITIES_NAMED = 40


class Replies:
    def __init__(self, words: Wording, search: Search) -> None:
        self._words = words
        self._search = search
        self._hotels = search.hotels.rows

    def act(self, action: Action, state: State, *, again: bool = False) -> str:
        """What the system says in `state`. Said `again`, it is cut down to its question."""
        words = self._words
        match action.form:
            case "greet":
                parts = [words("say.open")]
            case "ask":
                echo = [words("say.noted", goal=self._spoken(action, state))] if action.says else []
                parts = [*([] if again else echo), self._question(action, state)]
            case "confirm":
                parts = [words("say.confirm", goal=self._spoken(action, state))]
            case "repeat" if action.says:
                first, second = (words.goal([pair]) for pair in action.says)
                parts = [words("say.choose", first=first, second=second)]
            case "repeat":
                parts = [words("say.repeat"), self._question(action, state)]
            case "read_back":
                key = "say.disputed" if state.deal.status == DISPUTED else "say.read_back"
                parts = [words(key, goal=words.goal(action.says))]
            case "relax":
                parts = [words("say.no_match", goal=words.goal(action.says)), self._proposal(action.proposes)]
            case "query":
                parts = [self._bad_stay(state), words("ask.departure")]
            case _:
                parts = list(self._offer(action, state, again))
        return " ".join(parts)

    def dropped(self, before: State, after: State, heard: Concepts) -> list[str]:
        """An acknowledgement of the wishes that the user has just withdrawn."""
        gone = dict(known(before.values)).keys() - dict(known(after.values)).keys()
        slots = [slot for act, slot, _ in heard if act in ("withdraw", "deny") and slot in gone]
        return [self._words("say.dropped", names=self._words.names(dict.fromkeys(slots)))] if slots else []

    def answers(self, topics: tuple[str, ...], action: Action, state: State) -> list[str]:
        hotel = self._subject(action, state)
        sentences = (self._answer(topic, hotel, state) for topic in topics)
        return [" ".join(dict.fromkeys(sentences))] if topics else []

    def _spoken(self, action: Action, state: State) -> str:
        """The values that an action speaks. Part of a stay brings the rest, so that a misreading shows."""
        said = dict(action.says)
        if said.keys() & STAY_SLOTS:
            said = {slot: value for slot, value in known(state.values) if slot in STAY_SLOTS} | said
        return self._words.goal(said.items())

    def _question(self, action: Action, state: State) -> str:
        said = dict(known(state.values))
        if action.asks == "facilities" and said.keys() & FACILITIES:
            return self._words("ask.more_facilities")
        if action.asks == "arrival" and said.keys() & {"departure", "nights"}:
            return self._words("ask.arrival_only")
        return self._words(f"ask.{action.asks}")

    def _proposal(self, way: Concepts) -> str:
        words = self._words
        if not way:
            return words("say.other_dates")
        given_up = [slot for act, slot, _ in way if act == "withdraw"]
        changes = [words("say.give_up", names=words.names(given_up))] if given_up else []
        changes += [
            words("say.pay_more", price=words.money(value)) for act, _, value in way if act == "inform"
        ]
        return words("say.propose", changes=words.listing(changes))

    def _bad_stay(self, state: State) -> str:
        arrival, departure = stay(state.values)
        assert arrival and departure
        key = "say.backwards" if departure <= arrival else "say.too_long"
        return self._words(
            key, arrival=self._words.day(arrival), departure=self._words.day(departure), most=MAX_NIGHTS
        )

    def _offer(self, action: Action, state: State, again: bool) -> Iterator[str]:
        assert action.hotel is not None
        words, hotel = self._words, self._hotels[action.hotel]
        facts = {"name": hotel.name, "city": hotel.city, "price": words.money(hotel.price)}
        terms = words.terms(action.says)
        if action.form == "book":
            yield words("say.booked", terms=terms, **facts)
            return
        if not again and (state.deal.status is None or action.hotel != state.deal.hotel):
            if action.hotel in state.deal.refused:
                yield words("say.no_other")
            yield words("say.offer", **facts)
            if hotel.stars:
                yield words("say.rated", value=words.number(hotel.stars))
            if wanted := [slot for slot, _ in action.says if slot in FACILITIES]:
                yield words("say.equipped", names=words.names(wanted))
        yield words("say.book_it", name=hotel.name, terms=terms)

    def _subject(self, action: Action, state: State) -> Hotel | None:
        """The hotel that a question is about: the one on offer, the only match, or the last one offered."""
        if action.hotel is not None:
            return self._hotels[action.hotel]
        if state.matches == 1:
            return self._hotels[cheapest(self._search.mask(state.values))]
        if name := state.values[INDEX["hotel"]]:
            return self._hotels[cheapest(self._search.hotels.having("hotel", name))]
        last = None if state.deal.hotel is None else self._hotels[state.deal.hotel]
        return last if last and state.values[CITY] in (last.city, ANY) else None

    def _answer(self, topic: str, hotel: Hotel | None, state: State) -> str:
        words = self._words
        if topic == "cities":
            cities = self._search.hotels.cities
            others = len(cities) - MOST_CITIES_NAMED
            named = [
                *cities[:MOST_CITIES_NAMED],
                *([words("answer.more", value=others)] if others > 0 else []),
            ]
            return words("answer.cities", names=words.listing(named))
        if topic == "dates":
            terms = words.terms(pair for pair in known(state.values) if pair[0] in STAY_SLOTS)
            return words("answer.dates", terms=terms) if terms else words("answer.no_dates")
        if hotel:
            return self._about(hotel, topic, state)
        if topic == "price" and (mask := self._search.mask(state.values)):
            low, high = (words.money(self._hotels[pick(mask)].price) for pick in (cheapest, dearest))
            return words("answer.one_price" if low == high else "answer.price_range", low=low, high=high)
        if topic == "facilities":
            return words("answer.searchable", names=words.names(FACILITIES))
        return words("answer.not_known" if topic in ("contact", "other") else "answer.no_hotel_yet")

    def _about(self, hotel: Hotel, topic: str, state: State) -> str:
        words, name = self._words, hotel.name
        if topic == "price":
            arrival, departure = stay(state.values)
            nights = (departure - arrival).days if arrival and departure else 0
            total = f" {words('answer.total', total=words.money(hotel.price * nights))}" if nights > 1 else ""
            return words("answer.price", name=name, price=words.money(hotel.price)) + total
        if topic == "city":
            return words("answer.city", name=name, city=hotel.city)
        if topic == "stars" and hotel.stars is not None:
            return words("answer.stars", name=name, value=words.number(hotel.stars))
        if topic == "facilities" and hotel.facilities:
            return words("answer.facilities", name=name, names=words.names(sorted(hotel.facilities)))
        if topic in FACILITIES and topic not in hotel.unknown:
            key = "answer.has" if topic in hotel.facilities else "answer.lacks"
            return words(key, name=name, facility=words.names([topic]))
        return words("answer.unknown", name=name)
