"""Who is asked: local and OpenAI-compatible back ends, and the reply cache."""
