"""The HTTP front and its chat page."""
