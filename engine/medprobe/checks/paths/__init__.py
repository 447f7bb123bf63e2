"""Does a reference graph join both terms?"""
