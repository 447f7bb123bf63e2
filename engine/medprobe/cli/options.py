"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

JsonOption = Annotated[bool, typer.Option("--json", help="Write one JSON document to standard output.")]
ModelOption = Annotated[
    str | None,
    typer.Option("--model", metavar="BACKEND:NAME", help="The model to ask. Default: the small local model."),
]
ConcurrencyOption = Annotated[int | None, typer.Option("--concurrency", help="Requests at once to a remote model.")]
PromptsOption = Annotated[Path | None, typer.Option("--prompts", metavar="FILE.toml", help="Your own prompts.")]
PromptFamilyOption = Annotated[
    str | None,
    typer.Option("--prompt-family", metavar="chat|small", help="Default: small for a local model, otherwise chat."),
]
RepeatOption = Annotated[
    int, typer.Option("--repeat", help="Which repeat this is. A new number asks afresh, as a run of its own.")
]
RetryOption = Annotated[bool, typer.Option("--retry-unanswered", help="Ask unanswered questions again.")]
LiteratureOption = Annotated[
    str | None, typer.Option("--literature", metavar="NAME", help="A corpus, 'pubmed' or 'none'.")
]
PeriodsOption = Annotated[str | None, typer.Option("--periods", help="Such as 2009-2014,2015-2019,2020-2024.")]
LiteralOption = Annotated[bool, typer.Option("--literal", help="Match terms as written, without synonyms.")]
BaselineOption = Annotated[
    bool | None,
    typer.Option("--baseline/--no-baseline", help="Shuffle pairs for a chance level. Default: not on live PubMed."),
]
ReferenceOption = Annotated[
    str | None, typer.Option("--reference", metavar="NAME", help="A reference graph, or 'none'.")
]
JudgeOption = Annotated[
    str | None, typer.Option("--judge", metavar="MODEL", help="The model that maps names to reference concepts.")
]
EmbedAllOption = Annotated[
    bool, typer.Option("--embed-all", help="Offer the judge candidates from every reference concept; slow once.")
]
