"""The `goap` command: one module for each subcommand."""
