"""From a text to its term.

`matching` finds names in one vocabulary and has `likeness` judge them. `grounder` chooses among vocabularies and among
`rewrites` of the text. `terms` fills in the record, with the verdict of `ids`; `candidates` are for a person to choose.
"""
