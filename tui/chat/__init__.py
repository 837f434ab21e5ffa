"""The chat app that both agents share, and each agent's panes."""
