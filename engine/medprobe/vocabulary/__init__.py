"""Ontologies, and what a text means in them.

In the order of the work: `releases` are read into `entries`, filed in an `index` under the keys of `spelling`, and
opened by the `library`. `grounding` finds a text's term, and `lookup` answers what pages and other checks ask.
"""
