"""The POMDP manager in conversation with a person: reading a turn, answering it and tracing it."""
