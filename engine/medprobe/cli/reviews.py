"""`medprobe reviews`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from medprobe.cli.options import JsonOption
from medprobe.cli.output import emit, say, show_table, warn
from medprobe.errors import InputError

if TYPE_CHECKING:
    from medprobe.reviews.importing import Imported

_SKIPPED_SHOWN = 5
_CHANGES_SHOWN = 20


def register(app: typer.Typer) -> None:
    reviews = typer.Typer(help="Import, export, withdraw and sum up reviewers' ratings.", rich_markup_mode=None)
    reviews.command("import")(import_reviews)
    reviews.command("export")(export_reviews)
    reviews.command("summary")(summarise_reviews)
    reviews.command("withdraw")(withdraw_reviews)
    reviews.command("undo")(undo_batch)
    reviews.command("history")(list_history)
    app.add_typer(reviews, name="reviews")


def import_reviews(
    file: Annotated[Path, typer.Argument(help="Columns: condition, model, reviewer, accuracy, comprehensiveness.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would change, and store nothing.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace newer and withdrawn ratings too.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Add or correct ratings from a table. A stored rating that is newer than its row stays."""
    from dataclasses import asdict

    from medprobe.reviews.importing import import_ratings
    from medprobe.reviews.words import skipped_text

    result = import_ratings(file, dry_run=dry_run, overwrite=overwrite)
    for warning in [*map(skipped_text, result.skipped[:_SKIPPED_SHOWN]), *result.warnings]:
        warn(warning)
    changes = [
        {"line": change.row.line, "action": change.action, "rating_id": version.rating.id}
        for change in result.changes
        if change.action != "unchanged" and (version := change.after or change.before)
    ]
    document = {
        "ratings": len(result.changes),
        **{str(action): count for action, count in result.counts.items()},
        "skipped": [asdict(row) for row in result.skipped],
        "absent": result.absent,
        "warnings": result.warnings,
        "changes": changes,
        "dry_run": dry_run,
        "number": result.batch,
    }
    emit(document, as_json, lambda: _show_import(result))


def export_reviews(
    file: Annotated[Path | None, typer.Argument(help="A .csv or .xlsx file. Default, or -: standard output.")] = None,
    output: Annotated[Path | None, typer.Option("--output", help="The same as FILE.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Write every rating as a table that `reviews import` reads back."""
    from medprobe.files.atomic import write_output
    from medprobe.files.spreadsheet import csv_bytes, xlsx_bytes
    from medprobe.reviews.file import rating_rows
    from medprobe.reviews.store import list_ratings

    rows, target = rating_rows(list_ratings()), output or file
    if not rows:
        raise InputError("There are no ratings yet; rate graphs on the Review page, or import a file of ratings.")
    if target is None or str(target) == "-":
        emit({"ratings": len(rows), "rows": rows}, as_json, lambda: typer.echo(csv_bytes(rows), nl=False))
        return
    write_output(target, xlsx_bytes({"Ratings": rows}) if target.suffix.lower() == ".xlsx" else csv_bytes(rows))
    emit({"ratings": len(rows), "path": str(target)}, as_json, lambda: say(f"Wrote {len(rows):,} to {target}."))


def summarise_reviews(as_json: JsonOption = False) -> None:
    """Mean ratings by model and condition, and how well the reviewers agree."""
    from medprobe.compare.comparison import compare_ratings
    from medprobe.compare.document import difference_entries, outcomes
    from medprobe.reviews.store import list_ratings
    from medprobe.reviews.summary import summarise_ratings

    ratings = list_ratings()
    summary: dict[str, Any] = summarise_ratings(ratings) | {"differences": [], "verdicts": {}}
    if ratings:
        comparison = compare_ratings(ratings)
        summary |= {"differences": difference_entries(comparison) if as_json else [], "verdicts": outcomes(comparison)}
    emit(summary, as_json, lambda: _show_ratings(summary))


def withdraw_reviews(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[RATING_ID]...", help="As in an export.")] = None,
    reviewer: Annotated[str | None, typer.Option("--reviewer", help="Every rating by this reviewer.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Stop counting ratings. It can be undone."""
    from medprobe.reviews.store import list_ratings, withdraw

    if bool(ids) == bool(reviewer):
        raise InputError("Give either the ids of ratings, from `medprobe reviews export`, or --reviewer.")
    chosen = list(dict.fromkeys(ids or (rating.id for rating in list_ratings(reviewer))))
    if not chosen:
        raise InputError(f"There is no rating by {reviewer!r}; `medprobe reviews export` lists the reviewers.")
    number = withdraw(chosen)
    text = f"Ratings withdrawn: {len(chosen):,}. `medprobe reviews undo {number}` brings them back."
    emit({"withdrawn": len(chosen), "number": number}, as_json, lambda: say(text))


def undo_batch(
    number: Annotated[int | None, typer.Argument(help="From `reviews history`. Default: the latest import.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Take back an import or a withdrawal. Ratings that were changed since stay as they are."""
    from medprobe.reviews.store import undo
    from medprobe.reviews.words import undone_text

    undone = undo(number)
    document = {"number": undone.batch.number, "ratings": undone.batch.ratings, "staying": undone.staying}
    emit(document, as_json, lambda: say(undone_text(undone)))


def list_history(as_json: JsonOption = False) -> None:
    """Imports and withdrawals, with the numbers that undo them."""
    from medprobe.reviews.store import list_batches
    from medprobe.reviews.words import batch_text

    batches = list_batches()
    lines = [f"{batch.number}: {batch_text(batch)}{', undone' * batch.undone}" for batch in batches]
    emit({"history": batches}, as_json, lambda: say("\n".join(lines) or "Nothing has been imported or withdrawn."))


def _show_import(result: "Imported") -> None:
    from medprobe.reviews.words import change_rows, import_text

    rows = change_rows(result)
    if not result.dry_run:
        rows = rows[: min(_CHANGES_SHOWN, len(rows) - result.counts["added"])]
    if rows:
        show_table(list(rows[0]), (list(row.values()) for row in rows))
    say(import_text(result))
    if result.counts["kept"]:
        say("Add --overwrite to take the file's rows all the same.")
    if result.batch:
        say(f"`medprobe reviews undo {result.batch}` takes this import back.")


def _show_ratings(summary: dict[str, Any]) -> None:
    from medprobe.display import numbers
    from medprobe.reviews.store import SCALES
    from medprobe.reviews.words import agreement_sentence

    if not summary["ratings"]:
        say("There are no ratings yet; rate graphs on the Review page, or run `medprobe reviews import FILE`.")
        return
    for line in [*summary["verdicts"].values(), agreement_sentence(summary["alpha"])]:
        say(line)
    ranked = sorted(summary["conditions"].items(), key=lambda item: -(item[1]["accuracy"] or 0))
    for title, entries in (("Model", summary["models"].items()), ("Condition", ranked)):
        say("")
        show_table(
            [title, *(scale.capitalize() for scale in SCALES)],
            ([name, *(numbers.decimal(own[s]) for s in SCALES)] for name, own in entries),
        )
