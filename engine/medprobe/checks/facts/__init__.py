"""Does a curated source state the claim, or its opposite?"""
