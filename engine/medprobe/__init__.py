"""See what a language model really knows about medicine."""

__version__ = "0.1.0"
