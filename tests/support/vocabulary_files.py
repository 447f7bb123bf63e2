"""Invented vocabulary files."""


def obo(*stanzas: str, version: str = "2030-01-02") -> str:
    return f"format-version: 1.2\ndata-version: releases/{version}/x.obo\n" + "".join(
        f"\n[Term]\n{each}\n" for each in stanzas
    )


def gaf(*rows: tuple[str, str, str], taxon: int = 9606) -> str:
    """Each row is a symbol, a relation and a GO id."""
    lines = (
        f"UniProtKB\tP0\t{symbol}\t{relation}\t{process}\tPMID:1\tIDA\t\tP\t\t\tprotein\ttaxon:{taxon}\t20260101\tX\t\t\n"
        for symbol, relation, process in rows
    )
    return "!gaf-version: 2.2\n!date-generated: 2026-06-01T10:00\n" + "".join(lines)
