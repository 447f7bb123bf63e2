"""The reader of free text, from lines such as "a -> b" to a chatbot's answer as it was written.

`text` is the way in. `notation` reads arrows and triples. For the rest, `outline` finds the headings, lists and tables,
`names` the terms and `cues` the words that relate them; `clauses` joins those in a sentence, and `sections` carries a
heading's meaning down to what stands under it. `concept` tells what the text is about.
"""
