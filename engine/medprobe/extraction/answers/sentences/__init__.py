"""What one sentence states. `brackets` is the way in; `nouns` and `verbs` read the cues, and `kinds` what is left."""
