"""The reader of free text, from lines such as "a -> b" to a chatbot's answer as it was written.

`text` is the way in. `notation` reads arrows and triples. For the rest, `outline` finds the headings, lists and tables,
`naming` the terms and `cues` the words that relate them. `sentences` joins those, and `sections` carries a heading's
meaning down to its `items` and `tables`. `concept` tells what the text is about.
"""
