"""Many runs, planned and carried out together."""
