"""Numbers with their nouns."""


def counted(amount: int, one: str, many: str = "") -> str:
    """A count with its noun: 1 reply, 2,000 replies."""
    return f"{amount:,} {one if amount == 1 else many or one + 's'}"
