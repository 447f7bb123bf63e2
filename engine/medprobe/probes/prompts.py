"""Prompts as data: the two built-in sets, and a user's overrides."""

import hashlib
import json
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from medprobe.errors import InputError
from medprobe.files.streams import open_text
from medprobe.models.base import Message, Model, Prompt
from medprobe.probes.aids import AIDS, Need, Notes
from medprobe.relations import RELATIONS

FAMILIES = ("chat", "small")

_SETS = Path(__file__).parent / "prompt_sets"
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_REQUIRED = {
    "causes": ("concept",),
    "effects": ("concept",),
    "edge": ("cause", "effect"),
    **{f"exam_{relation}": ("subject", "object") for relation in (*RELATIONS, "side_effect")},
    **{f"aid_{aid}": ("notes",) for aid in AIDS},
}


@dataclass(frozen=True)
class PromptSet:
    """Templates by key. KEY_start, if present, opens the reply to KEY."""

    family: str
    entries: Mapping[str, Any]
    overrides: Mapping[str, str]
    # Whether the model is behind a server, which takes no opening and gives no logits.
    served: bool = False
    # The run's aid, and what it holds for a question.
    aid: str | None = None
    notes: Notes = lambda need: ()
    # The concepts on which the aid has had nothing to show.
    unaided: set[str] = field(default_factory=set, compare=False)

    @property
    def name(self) -> str:
        """The family, marked when the user changed it, so that comparisons can tell."""
        family = "served-small" if self.small and self.served else self.family
        if not self.overrides:
            return family
        digest = hashlib.sha256(json.dumps(dict(self.overrides), sort_keys=True).encode()).hexdigest()[:6]
        return f"{family}+custom-{digest}"

    @property
    def small(self) -> bool:
        """Whether this is the set for small models."""
        return self.family == "small"

    @property
    def scored(self) -> bool:
        """Whether yes or no is read from the logits, as a probability."""
        return self.small and not self.served

    def text(self, key: str, values: Mapping[str, object]) -> str:
        """Fill a template in one pass, so that braces in a value or in JSON stay as they are."""
        template = self.overrides.get(key, self.entries.get(key, ""))
        return _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), template)

    def prompt(
        self,
        key: str,
        values: Mapping[str, object],
        examples: Iterable[tuple[str, str]] = (),
        *,
        system_key: str = "system",
        yes_or_no: bool = False,
        need: Need | None = None,
        **settings: Any,
    ) -> Prompt:
        """The system message, any (question, answer) example turns, then the question.

        A user's own template goes as written: without our examples, and without an opening that restates our question.
        """
        custom = key in self.overrides
        system = self.text(system_key, {})
        messages = [Message("system", system)] if system else []
        for question, answer in () if custom else examples:
            messages += [Message("user", question), Message("assistant", answer)]
        question, opening = self.text(key, values), f"{key}_start"
        restates = opening not in self.overrides and _PLACEHOLDER.search(self.entries.get(opening, ""))
        start = self.text(opening, values) if self.small and not (custom and restates) else ""
        notes = self._notes_for(need) if self.aid and need else ()
        if notes and yes_or_no and start:
            # Lines above the question's own would be kept on disk as examples, which all questions share.
            shown, line_break, asked = start.rpartition("\n")
            start = f"{shown}{line_break}{self._aid_text(notes)} {asked}"
        else:
            question = self.after_aid(notes, question)
        if self.scored:
            settings.setdefault("start", start)
        elif yes_or_no and start:
            # The opening of a yes-or-no prompt holds the question itself.
            question += f"\n\n{start}"
        return Prompt((*messages, Message("user", question)), yes_or_no=yes_or_no and self.scored, **settings)

    def after_aid(self, notes: Sequence[str], question: str) -> str:
        """The question with these notes before it, if there are any."""
        return ("\n" if self.small else "\n\n").join((self._aid_text(notes), question)) if notes else question

    def _aid_text(self, notes: Sequence[str]) -> str:
        return self.text(f"aid_{self.aid}", {"notes": (" " if self.small else "\n").join(notes)})

    def _notes_for(self, need: Need) -> Sequence[str]:
        if not (notes := self.notes(need)):
            self.unaided.add(need.concept)
        return notes


@cache
def _entries(family: str) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for path in sorted((_SETS / family).glob("*.toml")):
        entries |= tomllib.loads(path.read_text(encoding="utf-8"))
    return entries


def prompt_set(family: str, overrides: Mapping[str, str] | None = None) -> PromptSet:
    """The set named "chat" or "small"."""
    return PromptSet(family, _entries(family), dict(overrides or {}))


def own_family(model: Model) -> str:
    return "small" if model.reads_logits else "chat"


def prompts_for(model: Model, overrides: Mapping[str, str] | None = None, family: str | None = None) -> PromptSet:
    """The set of `family`, or else the one that suits the model."""
    return replace(prompt_set(family or own_family(model), overrides), served=not model.reads_logits)


def read_overrides(path: Path) -> dict[str, str]:
    """Read and check a user's prompts file."""
    try:
        with open_text(path) as stream:
            overrides = tomllib.loads(stream.read())
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f'{path.name} is not valid TOML ({error}); write each prompt as key = "text".') from error
    templates = (_entries("chat") | _entries("small")).items()
    known = sorted(key for key, value in templates if isinstance(value, str))
    for key, template in overrides.items():
        if key not in known:
            raise InputError(f"{path.name} has the unknown key {key!r}; the keys are {', '.join(known)}.")
        if not isinstance(template, str):
            raise InputError(f"{key!r} in {path.name} is not text; put the prompt in quotes.")
        for name in _REQUIRED.get(key, ()):
            if f"{{{name}}}" not in template + str(overrides.get(f"{key}_start", "")):
                raise InputError(f"{key!r} in {path.name} never names what is asked about; add {{{name}}} to it.")
    return overrides
