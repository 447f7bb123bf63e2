"""The situation that a question and its answer describe: what the patient has and takes, and what is offered."""
