"""Training the judge, from real turns and made-up ones."""
