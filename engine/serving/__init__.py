"""Many chats on one agent, kept in a database. It knows nothing of HTTP."""
