"""A drug's current US label, fetched from openFDA when the user asks for it."""
