"""The entry point of `goap-studio` and of `python -m studio`."""

from goap.cli.startup import start


def main() -> None:
    start("studio.app")


if __name__ == "__main__":
    main()
