"""Lets `python -m medprobe` stand for the `medprobe` command."""

from medprobe.cli import main

main()
