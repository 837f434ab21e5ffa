"""A conversation, its file and the JSON protocol."""
