"""Reference texts: the vocabularies' definitions, and MedQuAD."""
