"""One sentence: its `pieces`, the `phrases` that they form, and the `statements` that its cues make of those."""
