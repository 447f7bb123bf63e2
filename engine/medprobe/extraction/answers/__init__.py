"""The reader of free text, from lines such as "a -> b" to a chatbot's answer as it was written.

`text` is the way in. `notation` reads arrows and triples, and `prose` the rest, in these steps:

1. `preparing` strips the markup, sets the user's turns apart and builds the tree of headings, lists and tables.
2. `grammar` splits a sentence into names and the cues of `parsing.cues`, and gives each cue its phrases.
3. `sentences` makes `links` of those, unless a negation, warning or hedge is left over.
4. `sections`, `labels`, `tables` and `passages` carry the `context` down the tree, starting from the `topics`.

A claim always comes from a cue. The kinds of its names can rule it out, but never suggest it.
"""
