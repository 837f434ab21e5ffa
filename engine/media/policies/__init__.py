"""What chooses among the legal actions, and how it is trained."""
