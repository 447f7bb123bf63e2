"""What one sentence claims. `reading` is the way in; `verbs`, `advice` and `nouns` each read one sort of cue."""
