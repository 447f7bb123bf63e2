"""The reader of free text, from lines such as "a -> b" to a chatbot's answer as it was written.

`text` is the way in. `notation` reads arrows and triples, and `prose` the rest, in these steps:

1. `preparing` strips the markup, sets the user's turns apart and builds the tree of headings, lists and tables.
2. `grammar` splits a sentence into names, the cues of `parsing.cues`, clauses and verbs.
3. `sentences` finds the ends of each cue and makes `links` of them, unless a negation, warning or hedge is left over.
4. `sections`, `labels`, `tables` and `passages` carry the `context` down the tree, starting from the `topics`.

A claim always comes from a cue. The kinds of its names can rule it out, but never suggest it.
"""
