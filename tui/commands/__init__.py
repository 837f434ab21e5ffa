"""The subcommands. Each imports its engine inside the command, so that `--help` stays quick."""
