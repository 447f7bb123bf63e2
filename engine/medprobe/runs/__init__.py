"""The pipeline, the store, jobs and bundles."""
