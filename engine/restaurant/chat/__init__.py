"""The chat over any domain: reading turns, the memory, the replies, and the dialogs that it trains on."""
