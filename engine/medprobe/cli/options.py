"""Options that several commands share."""

from functools import cached_property
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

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
AidOption = Annotated[
    str,
    typer.Option(
        "--aid",
        metavar="none|terms|sources|graph",
        help="Help for the model: ontology terms with ids, facts and passages, or its own graph. A run of its own.",
    ),
]
RepeatOption = Annotated[
    int, typer.Option("--repeat", help="Which repeat this is. A new number asks afresh, as a run of its own.")
]
RetryOption = Annotated[bool, typer.Option("--retry-unanswered", help="Ask unanswered questions again.")]
CheckOption = Annotated[
    int | None, typer.Option("--check", metavar="N", help="An earlier check, as `medprobe runs checks` numbers it.")
]

_GIVEN = "medprobe.checks"


def given_checks(context: typer.Context) -> dict[str, Any]:
    """The check flags on the command line of a `CheckingCommand`, by option."""
    return dict(context.meta.get(_GIVEN, {}))


def _note_given(context: typer.Context, flag: typer.CallbackParam, value: Any) -> None:
    if value is not None:
        context.meta.setdefault(_GIVEN, {})[flag.name] = value


class CheckingCommand(TyperCommand):
    """A command that also takes the options of every check. Checks are slow to import, so only it waits for them."""

    @cached_property
    def _check_flags(self) -> list[Any]:
        from medprobe.checks.registry import all_options

        parameters = []
        for option in all_options():
            name = option.name.replace("_", "-")
            flag = f"--{name}/--{option.off or f'no-{name}'}" if option.type is bool else f"--{name}"
            declared = typer.Option(
                None, flag, help=option.help, metavar=option.metavar, callback=_note_given, expose_value=False
            )
            parameters.append(Parameter(option.name, Parameter.KEYWORD_ONLY, default=declared, annotation=option.type))

        # Typer makes options only from a function's signature.
        def flags() -> None: ...

        flags.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        holder = typer.Typer(add_completion=False)
        holder.command()(flags)
        return typer.main.get_command(holder).params

    def get_params(self, ctx: Any) -> list[Any]:
        return [*self.params, *self._check_flags, *super().get_params(ctx)[len(self.params) :]]
