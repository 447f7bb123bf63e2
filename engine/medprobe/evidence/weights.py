"""Every number that decides how much a piece of evidence counts, each with its reason."""

# Facts

FIRM = 1.0
"""A fact that can decide a verdict alone."""
HINT = 0.5
"""A fact that is shown beside a verdict, and never decides it."""

# Sentences

PLAIN_SENTENCE = 1.0
"""A sentence that plainly states a finding. A hedged one weighs less."""
SENTENCES_TO_DECIDE = 2
"""The reader sometimes misreads one sentence, so it takes this many plain ones, from different papers or pages."""
