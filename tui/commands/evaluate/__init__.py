"""The subcommands of `dqchat eval`."""
