"""A conversation, its file, its store and the JSON protocol."""
