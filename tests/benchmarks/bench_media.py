"""The hotel manager: graph distances, clustering, and a larger KB and n-best list."""

import random
from datetime import date

from harness import Figure, cpu_seconds, peak_megabytes

from dqchat.engine.media.agent import load_media
from dqchat.engine.media.ged import Embedding, distances, load_costs
from dqchat.engine.media.manager import Manager
from dqchat.engine.media.ontology import hotel_ontology
from dqchat.engine.media.policies.rules import Baseline
from dqchat.engine.media.state import state_graph
from dqchat.engine.media.summaries.learned import Space, learn_partition, mixture
from dqchat.engine.simulation.batches import World, hotels
from dqchat.engine.simulation.episode import Episode
from dqchat.engine.simulation.errors import DEFAULT_NOISE

GRAPHS, CLUSTERS = 10_000, 100


def figures():
    beliefs = collect_beliefs()
    yield all_distances(beliefs)
    yield from clustering(beliefs)
    yield from larger_kb()
    yield from longer_nbest()


def collect_beliefs():
    manager, beliefs, seed = Manager(hotels(), Baseline()), [], 0
    while len(beliefs) < GRAPHS:
        episode, seed = Episode(manager, DEFAULT_NOISE, seed), seed + 1
        while not episode.over:
            episode.step()
            beliefs.append(episode.dialog.situation.belief)
    return beliefs[:GRAPHS]


def all_distances(beliefs):
    """Whole state graphs, values included, with the making of their vectors."""
    graphs = [state_graph(belief[0][0], hotel_ontology()) for belief in beliefs]

    def work():
        vectors = Embedding(graphs, load_costs("weighted")).embed(graphs)
        for top in range(0, GRAPHS, 1_000):
            distances(vectors[top : top + 1_000], vectors)

    return f"All distances among {GRAPHS:,} state graphs: {cpu_seconds(work):.1f} s"


def clustering(beliefs):
    """The large set is the small one ten times over, with each copy's probabilities disturbed."""
    small, draw = [mixture(belief, hotel_ontology()) for belief in beliefs], random.Random(0)

    def disturbed(belief):
        weights = [q * draw.uniform(0.5, 2) for _, q in belief]
        return tuple(
            (shape, weight / sum(weights)) for (shape, _), weight in zip(belief, weights, strict=True)
        )

    def cluster(data):
        return lambda: learn_partition(data, CLUSTERS, Space(load_costs("weighted"), hotel_ontology()), 0)

    large = [disturbed(belief) for belief in small * 10]
    work, against = f"Clustering {len(large):,} beliefs into {CLUSTERS}", f"{len(small):,}"
    times = cpu_seconds(cluster(large)), cpu_seconds(cluster(small))
    yield Figure(work, times[0], against, times[1], target="at most 12× as much")
    memory = peak_megabytes(cluster(large)), peak_megabytes(cluster(small))
    yield Figure(f"{work}, memory", memory[0], against, memory[1], "MB", "under 2,000 MB")


def larger_kb():
    rows = range(len(hotels()))
    many = [*rows] * 10

    def run(rows, count):
        def work():
            manager = Manager(hotels().subset(rows), Baseline())
            return World(manager.catalog).play(manager, range(count), DEFAULT_NOISE)

        return work

    work, against = f"dialogs over {len(many):,} hotels, indexing included", f"{len(rows)} hotels"
    yield Figure(f"500 {work}", cpu_seconds(run(many, 500)), against, cpu_seconds(run(rows, 500)))
    yield Figure(
        f"Memory of 100 {work}", peak_megabytes(run(many, 100)), against, peak_megabytes(run(rows, 100)), "MB"
    )


def longer_nbest():
    agent, cities = load_media(today=date(2027, 3, 1)), list(hotels().values("city"))

    def turns(length):
        def work():
            agent.reset()
            for wording in ("a hotel in {} for {} nights", "in {} with a pool for {} people"):
                agent.respond_nbest(
                    [(wording.format(cities[n % 25], 2 + n // 25), 1 / length) for n in range(length)]
                )

        return work

    turns(50)()
    times = [500 * cpu_seconds(turns(length), 3) for length in (50, 5, 1)]
    yield Figure("A typed turn", times[2], "the limit", 50, "ms")
    yield Figure("A turn with a 50-best list", times[0], "a 5-best list", times[1], "ms")
    yield Figure("Its memory", peak_megabytes(turns(50)), "a 5-best list", peak_megabytes(turns(5)), "MB")
