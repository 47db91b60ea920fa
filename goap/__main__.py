"""The entry point of `goap` and of `python -m goap`."""

from goap.cli.startup import start


def main() -> None:
    start("goap.cli.app")


if __name__ == "__main__":
    main()
