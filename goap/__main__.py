"""`python -m goap`."""

from goap.cli.app import main

main()
