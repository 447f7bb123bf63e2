"""Does a sentence state a claim?"""
