"""Does a sentence state a claim, reverse it or deny it?"""
