"""Each network's pass over whole dialogs, against its equations written out for one response at a time."""

import pytest
import torch

from dqchat.engine.restaurant.babi.corpus import new_model
from dqchat.engine.restaurant.babi.delexicalizer import Delexicalizer
from dqchat.engine.restaurant.babi.dialogs import SILENCE, Exchange, Fact
from dqchat.engine.restaurant.baselines.qrn import FORGET_BIAS
from dqchat.engine.restaurant.header import Architecture
from dqchat.engine.restaurant.layers.batches import Batch

KB = [Fact("Casa Azul", "R_location", "Porto"), Fact("Casa Azul", "R_rating", "4")]
DIALOGS = [
    (
        Exchange("evening", "where to dine ?"),
        Exchange("somewhere in porto", "search Porto"),
        *KB,
        Exchange(SILENCE, "try Casa Azul"),
        Exchange("fine by me", "booked"),
    ),
    (*KB, Exchange("Casa Azul tonight", "booked")),
]


def encode(model, matrix, sentence):
    dim, length = matrix.shape[1], len(sentence)
    total = torch.zeros(dim)
    for j, word in enumerate(model.vocabulary.encode(sentence), start=1):
        weights = [(1 - j / length) - (k / dim) * (1 - 2 * j / length) for k in range(1, dim + 1)]
        total = total + torch.tensor(weights) * matrix[word]
    return total


def dqmemnn(model, memories, query, replies):
    network = model.network
    matrices = network.embeddings.unbind(1)
    u, attention = encode(model, matrices[0], query), []
    queries = [u] * len(memories)
    for hop in range(3 if memories else 0):
        m, c = ([encode(model, matrices[k], memory) for memory in memories] for k in (hop, hop + 1))
        p = torch.stack([q_i @ m_i for q_i, m_i in zip(queries, m, strict=True)]).softmax(0)  # eq. 1 and 6
        o = sum(p_i * c_i for p_i, c_i in zip(p, c, strict=True))  # eq. 2
        h, _ = network.lstms[hop % len(network.lstms)](torch.stack(c))
        u = u + o + h[-1]  # eq. 4
        queries = [u + h_i for h_i in h]  # eq. 5
        attention.append(p)
    return u, attention


def memnn(model, memories, query, replies):
    network = model.network

    def cells(k):
        return torch.stack(
            [
                encode(model, network.embeddings[:, k], memory)
                + network.times[len(memories) - 1 - i, k]
                + network.speakers[int(i in replies), k]
                for i, memory in enumerate(memories)
            ]
        )

    u, attention = encode(model, network.embeddings[:, 0], query), []
    for hop in range(3):
        o = 0
        if memories:
            attention.append((cells(hop) @ u).softmax(0))
            o = attention[-1] @ cells(hop + 1)
        if model.architecture.model == "gmemnn":
            gate = torch.sigmoid(network.gates[hop](u))
            u = o * gate + u * (1 - gate)
        else:
            u = u + o
    return u, attention


def qrn(model, memories, query, replies):
    network = model.network
    x = [encode(model, network.embeddings[:, 0], sentence) for sentence in [*memories, query]]

    def layer(queries, order, reset):
        h, states, gates = 0, {}, {}
        for t in order:
            z = torch.sigmoid(network.update(x[t] * queries[t]) - FORGET_BIAS)
            r = 1 if reset is None else torch.sigmoid(network.reset(x[t] * queries[t]))[reset]
            h = z * r * torch.tanh(network.from_sentence(x[t]) + network.from_query(queries[t])) + (1 - z) * h
            states[t], gates[t] = h, z
        return states, torch.cat(list(gates.values()))[:-1]

    steps = range(len(x))
    forwards, first_gates = layer([x[-1]] * len(x), steps, 0)
    backwards, _ = layer([x[-1]] * len(x), reversed(steps), 1)
    states, second_gates = layer([forwards[t] + backwards[t] for t in steps], steps, None)
    return network.output(states[steps[-1]]), [first_gates, second_gates]


@pytest.mark.parametrize(
    ("architecture", "oracle"),
    [
        (Architecture(dim=8), dqmemnn),
        (Architecture(dim=8, shared_lstm=False), dqmemnn),
        (Architecture("memnn", dim=8), memnn),
        (Architecture("gmemnn", dim=8), memnn),
        (Architecture("qrn", dim=8), qrn),
    ],
    ids=["dqmemnn", "an LSTM a hop", "memnn", "gmemnn", "qrn"],
)
@torch.no_grad()
def test_whole_dialogs_give_what_the_equations_give(architecture, oracle):
    reader = Delexicalizer({"R_location": "LOC"}, KB)
    episodes = [reader.episode(reader.parse(dialog)) for dialog in DIALOGS]
    assert episodes[0].replies == [1, 3, 7, 9]
    torch.manual_seed(0)
    model = new_model(architecture, episodes)
    for weights in model.network.parameters():
        weights.normal_(std=0.6)
    output = model.network(Batch.of(episodes, model.vocabulary, model.device), model.candidates)
    last_matrix = model.network.embeddings[:, -1]
    templates = torch.stack([encode(model, last_matrix, t.words) for t in model.candidates.templates])
    fillers = last_matrix[model.vocabulary.encode(model.candidates.fillers)]

    row = 0
    for number, episode in enumerate(episodes):
        for turn, decision in enumerate(episode.decisions):
            state, attention = oracle(
                model, episode.memories[: decision.visible], decision.query, episode.replies
            )
            assert torch.allclose(output.scores.templates[row], templates @ state, atol=1e-4)  # eq. 3
            assert torch.allclose(output.scores.fillers[row].amax(0), fillers @ state, atol=1e-4)
            _, step = model.explain(episode, decision)
            for hop, expected in enumerate(attention):
                assert torch.allclose(
                    output.attention[hop][number, turn, : decision.visible], expected, atol=1e-5
                )
                assert torch.allclose(torch.tensor(step.attention[hop]), expected, atol=1e-5)
            row += 1
