"""Every number that decides how much a piece of evidence counts, each with its reason."""

# Facts

FIRM = 1.0
"""A fact that can decide a verdict alone."""
HINT = 0.5
"""A fact that is shown beside a verdict, and never decides it."""

MAIN = 0.9
"""The prominence of a fact that its page leads with. Only such a fact contradicts a denial."""
PROMINENCE = {"main": MAIN, "other": 0.5, "rare": 0.15, "contraindicated": 1.0, "avoid": MAIN, "caution": 0.5}
"""By the atlas's rank. It orders evidence, and what a model missed."""

KINDS_TO_GENERALISE = 2
"""One drug does not speak for its class, nor one subtype for its disease."""
SHARE_OF_SUBTYPES = 0.4
"""The ontologies list many rare subtypes, so a feature must be common among them to be the disease's."""
SHARE_OF_CHIEF_KIND = 0.3
"""One subtype speaks for its disease only if the atlas has this many facts on it for each on the disease."""
SHARE_OF_CLASS_TO_TREAT = 0.05
"""A class treats a condition if a few of its drugs do: few beta blockers are approved for heart failure."""
SHARE_OF_CLASS_TO_CAUSE = 0.15
"""A class has a side effect or an interaction if a fair part of its drugs do."""
SHARE_OF_CLASS_TO_WARN = 0.3
"""A warning about a whole class can flag a claim, so it needs more of its drugs."""
FAR_MORE = 3
"""A drug owes a use to another of its classes if that class has the use this many times as often."""

# Sentences

PLAIN_SENTENCE = 1.0
"""A sentence that plainly states a finding. A hedged one weighs less."""
SENTENCES_TO_DECIDE = 2
"""The reader sometimes misreads one sentence, so it takes this many plain ones, from different papers or pages."""
ENTAILED = 0.9
"""The least probability at which the built-in reader is believed. Below it, it passes mere associations."""
LEAD = 0.3
"""How far that must exceed every rival reading of the sentence, since the model often passes two that conflict."""
MOST_READ = 8
"""Sentences read for one claim. They are ranked, so later ones seldom say what these did not."""
MOST_A_PAPER = 3
"""Of those, from one paper or page, which can be only one of the two that decide."""
