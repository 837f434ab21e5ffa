"""Loading and querying tables, and the shipped data."""
