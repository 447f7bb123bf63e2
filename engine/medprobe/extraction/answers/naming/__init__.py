"""The names in a text: known terms, coined ones that no vocabulary has, and phrases that may be items of a list."""
