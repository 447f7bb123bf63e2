"""The tables of a study file, as pydantic models whose errors name the place and the fix.

A field's `description` says what it must be. Its default, which is never validated, stands for "not given".
"""

import difflib
from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from medprobe.errors import InputError
from medprobe.parsing.folding import tidy
from medprobe.probes.aids import CHOICES, PLAIN
from medprobe.probes.prompts import FAMILIES
from medprobe.records import Request

MAX_REPEATS = 100

_SECRET_WORDS = ("key", "token", "secret", "password")


def as_list(value: object) -> list[Any]:
    """A lone entry need not be in brackets."""
    return value if isinstance(value, list) else [value]


def _filled(text: str) -> str:
    if not tidy(text):
        raise ValueError
    return tidy(text)


Text = Annotated[str, AfterValidator(_filled), Field(description="text in quotes")]
Texts = Annotated[
    list[Text],
    BeforeValidator(as_list),
    Field(min_length=1, description='a list of one or more names in quotes, like ["first", "second"]'),
]
Flag = Annotated[bool, Field(description="true or false, without quotes")]


def whole(most: int, **field: Any) -> Any:
    return Field(ge=1, le=most, description=f"a whole number from 1 to {most:,}", **field)


def one_of(names: Collection[str], default: str) -> Any:
    """In any case; the model keeps it as it was written."""
    return Field(default, pattern=f"(?i)^({'|'.join(names)})$", description=f"one of {', '.join(names)}")


class Table(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, defer_build=True)

    @classmethod
    def read(cls, values: Mapping[str, Any], place: str, other_keys: Iterable[str] = ()) -> Self:
        """`other_keys` are another table's to read. No message repeats a value, which could be a misplaced key."""
        keys = [*cls.model_fields, *other_keys]
        for key in values:
            if key not in keys:
                raise InputError(f"{place} has the unknown key {key[:60]!r}; {_advice(key, keys)}.")
        try:
            return cls.model_validate({key: value for key, value in values.items() if value is not None})
        except ValidationError as error:
            fault = error.errors()[0]
        key = str(fault["loc"][0])
        field = cls.model_fields[key]
        if fault["type"] == "missing" and field.examples:
            raise InputError(f"{place} does not say {field.title}; add a line like {key} = {field.examples[0]}.")
        raise InputError(f"{key!r} in {place} must be {field.description}.")


def _advice(key: str, keys: list[str]) -> str:
    if any(word in key.lower() for word in _SECRET_WORDS):
        return "API keys never go in a study file, so set the provider's environment variable instead"
    if near := difflib.get_close_matches(key[:60].lower(), keys, 1, 0.75):
        return f"write {near[0]!r} if that is what was meant"
    return f"the keys there are {', '.join(keys)}"


class ModelsTable(Table):
    """Who is asked, and how. These keys may stand at the top of the file and in any probe's table."""

    models: Texts = Field(default_factory=list)
    repeats: int = whole(MAX_REPEATS, default=1)
    prompt_family: Text = one_of(FAMILIES, "")
    aid: Annotated[list[Annotated[Text, Field(pattern=f"(?i)^({'|'.join(CHOICES)})$")]], BeforeValidator(as_list)] = (
        Field(
            [PLAIN],
            min_length=1,
            description=f'one of {", ".join(CHOICES)}, or a list of them, like ["none", "sources"]',
        )
    )


class ProbeTable(ModelsTable):
    """A probe's part of a study, headed [[heading]]."""

    heading: ClassVar[str]
    # Its keys that name a file beside the study file. `requests` finds them as whole paths.
    files: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def requests(self, models: list[str], place: str) -> Iterable[Request]:
        """One repeat of what the table asks of `models`. `place` names the table in messages."""
