"""The page that checks the answer of any chatbot."""
