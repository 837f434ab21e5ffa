"""The memory-network agent: corpora, delexicalization, networks, training and the chat."""
