"""The `medprobe` command."""


def main() -> None:
    """The console script."""
    from medprobe.cli.app import run

    run()
