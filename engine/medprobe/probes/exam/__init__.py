"""The exam: yes-or-no questions whose answers are known."""
