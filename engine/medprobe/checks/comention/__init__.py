"""Do papers mention both terms, by period?"""
