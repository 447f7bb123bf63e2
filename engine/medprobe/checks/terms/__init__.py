"""Is each term real, and is its id right?"""
