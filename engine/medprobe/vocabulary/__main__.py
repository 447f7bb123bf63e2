"""Indexes vocabularies on the second core."""

from medprobe.files.second_core import as_second_core
from medprobe.vocabulary.library import current_library

if __name__ == "__main__":
    as_second_core(current_library().index)
