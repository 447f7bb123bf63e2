"""Indexes sources of facts on the second core."""

from medprobe.evidence.facts.records import index_source
from medprobe.files.second_core import as_second_core

if __name__ == "__main__":
    as_second_core(index_source)
