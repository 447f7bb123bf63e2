"""The pipeline, the store, background jobs, studies and reviews."""
