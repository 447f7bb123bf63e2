"""Flatten the many shapes in which records are written into rows of role, name and id."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from medprobe.parsing.denials import attitude_of, may_deny
from medprobe.parsing.fields import Field, Slot, field_of, is_class, is_id, is_key, name_and_id, role_of_id
from medprobe.parsing.json_scan import JsonList, JsonObject, Value

# Roles that end a record, so a second value of another role does not repeat them.
_LEAVES = ("drug", "symptom", "avoided")
_NAME_KEY = re.compile(r"(?i)name|label|text|term")


@dataclass(frozen=True, slots=True)
class Named:
    text: str | None = None
    id: str | None = None


@dataclass(slots=True)
class Row:
    """One record. A role whose key was there without a value has an empty `Named`.

    The roles "denied" and "unclear" hold, as their id, the key and value that deny the claim or leave it open.
    """

    line: int
    roles: dict[str, Named] = field(default_factory=dict)
    whole: bool = True

    def over(self, shared: dict[str, Named]) -> "Row":
        """This row, completed from the object that holds it."""
        return replace(self, roles=shared | self.roles)


@dataclass(slots=True)
class _Group:
    """The members of an object that describe one record; an object with repeated keys has several."""

    row: Row
    keys: set[tuple[str, str]] = field(default_factory=set)
    given: set[str] = field(default_factory=set)
    branches: list[list[Row]] = field(default_factory=list)
    # Rows found under keys that name no role.
    extras: list[list[Row]] = field(default_factory=list)

    def put(self, role: str, slot: Slot, value: str, key: str) -> None:
        text, identifier = name_and_id(value, slot)
        old = self.row.roles.get(role, Named())
        if slot == "given":
            self.given.add(role)
        elif role in self.given or old.id:
            identifier = old.id
        # The first name given stands, except that a symbol beats a gene's long name, KGX's predicate the source's own
        # relation, and a name the key beside it.
        outranks = text and ("symbol" in key.lower() or "predicate" in key.lower())
        if slot == "text" and old.text and role != "gene" and is_key(old.text) and _NAME_KEY.search(key):
            outranks = (text and not is_class(text)) or old.text.isdigit()
        self.row.roles[role] = Named(old.text if old.text and not outranks else text, identifier)

    def note_attitude(self, key: str, value: str) -> None:
        if (attitude := attitude_of(key, value)) != "asserted":
            self.row.roles[attitude] = Named(id=f"{key}: {value}"[:60])

    def rows(self, role: str | None) -> list[Row]:
        """Beside a finished term or record, a lone term under another key is a remark, such as a synonym."""
        own = self._combined(self.branches)
        if not self.extras:
            return own
        if any(sum(bool(named.text) for named in row.roles.values()) >= (1 if role else 2) for row in own):
            return own + [row for extra in self.extras for row in extra if len(row.roles) > 1]
        return self._combined(self.branches + self.extras)

    def _combined(self, branches: list[list[Row]]) -> list[Row]:
        shared, several = dict(self.row.roles), []
        for branch in branches:
            if len(branch) == 1 and _completes(branch[0], shared):
                shared |= {role: _merged(named, shared.get(role)) for role, named in branch[0].roles.items()}
            else:
                several += branch
        stem = {role: named for role, named in shared.items() if role not in _LEAVES}
        own = [replace(self.row, roles=shared)] if shared and (not several or stem != shared) else []
        return own + [row.over(stem) for row in several]


@lru_cache(maxsize=4096)
def _key_form(key: str) -> tuple[bool, str]:
    """Whether a key is an id, and what it shares with a repeat of itself such as "drug 2"."""
    return (True, "") if is_id(key) else (False, re.sub(r"[\d\W_]", "", key))


def _empty(item: Value, line: int) -> Row:
    return Row(item.line, whole=item.closed) if isinstance(item, JsonObject | JsonList) else Row(line)


def _name(text: str) -> str | None:
    return name_and_id(text)[0]


def _completes(row: Row, shared: dict[str, Named]) -> bool:
    """Whether a nested row is the rest of the record around it, rather than a record of its own."""
    stands_alone = len(row.roles) > 1 and not shared
    return row.whole and not stands_alone and not any(shared.get(role, Named()).text for role in row.roles)


def _merged(named: Named, other: Named | None) -> Named:
    return Named(named.text, named.id or other.id) if other else named


class Flattener:
    """`expected` lists the roles that were asked for, which places values whose own form does not."""

    def __init__(self, expected: tuple[str, ...] = ()) -> None:
        self._expected = expected

    def rows(self, value: Value, line: int = 1, role: str | None = None) -> list[Row]:
        """The records in `value`; `role` is what its key says it is."""
        if isinstance(value, JsonObject):
            return self._object(value, role)
        if isinstance(value, JsonList):
            return self._list(value, role)
        if isinstance(value, str) and role:
            return [Row(line, {role: Named(*name_and_id(value))})]
        return []

    def _list(self, items: JsonList, role: str | None) -> list[Row]:
        texts = [item or "" for item in items.items if isinstance(item, str | None)]
        if len(texts) == len(items.items) > 1 and (role is None or (len(texts) == 2 and sum(map(is_id, texts)) == 1)):
            return self._positional(texts, items, role)
        found = [self.rows(item, items.line, role) for item in items.items]
        if not any(found):
            return []
        # Among records, an item that is none must be reported, so it becomes an empty row.
        rows = [row for item, own in zip(items.items, found, strict=True) for row in own or [_empty(item, items.line)]]
        halves = role is None and 1 < len(rows) == len({name for row in rows for name in row.roles})
        if halves and all(len(row.roles) == 1 for row in rows):
            joined = {name: named for row in rows for name, named in row.roles.items()}
            return [Row(items.line, joined, items.closed)]
        return rows

    def _positional(self, texts: list[str], items: JsonList, role: str | None) -> list[Row]:
        """A record written as a list: names alone, or names and ids in turn."""
        expected = (role,) if role else self._expected
        names, ids = (texts[1::2], texts[::2]) if is_id(texts[0]) else (texts[::2], texts[1::2])
        in_turn = len(names) == len(ids) and not any(map(is_id, names))
        if in_turn and len(names) == len(expected) and (any(map(is_id, ids)) or not any(map(_name, ids))):
            terms = [Named(_name(name), name_and_id(id_, "id")[1]) for name, id_ in zip(names, ids, strict=True)]
            return [Row(items.line, dict(zip(expected, terms, strict=True)), items.closed)]
        if in_turn and all(map(is_id, ids)):
            return self._object(JsonObject(items.line, list(zip(ids, names, strict=True)), closed=items.closed), role)
        roles = expected or {2: ("cause", "effect"), 3: ("subject", "relation", "object")}.get(len(texts), ())
        if len(texts) == len(roles) and not any(text.isdigit() for text in texts):
            terms = [Named(*name_and_id(text)) for text in texts]
            return [Row(items.line, dict(zip(roles, terms, strict=True)), items.closed)]
        # Numbers alone are citation marks in the prose around the JSON.
        return [] if all(text.isdigit() for text in texts) else [Row(items.line, whole=items.closed)]

    def _role_of_key(self, identifier: str, name: Value, present: dict[str, Named]) -> str:
        """The role of an id whose prefix is invented or covers many kinds: the place in the record that is free."""
        if "disease" not in present:
            return "disease"
        free = [role for role in self._expected or ("other",) if role not in present]
        # Of the two places in a gene record, a symbol is the one without spaces.
        if free:
            return free[-1] if isinstance(name, str) and " " in name else free[0]
        like_disease = (present["disease"].id or "").partition(":")[0] == identifier.partition(":")[0]
        return "disease" if like_disease else (self._expected or ("other",))[-1]

    def _object(self, members: JsonObject, role: str | None) -> list[Row]:
        groups = [_Group(Row(members.line))]
        if role is None and isinstance(own := members.get("id", "ID"), str) and members.get("name", "label"):
            role = role_of_id(own)
        last = role
        for index, (key, value) in enumerate(members.pairs):
            line = members.lines[index] if members.lines else members.line
            if isinstance(value, str | bool) and may_deny(key):
                groups[-1].note_attitude(key, str(value))
                continue
            keyed_by_id, stem = _key_form(key)
            if keyed_by_id:
                place = role_of_id(key) or role or self._role_of_key(key, value, groups[-1].row.roles)
            found = Field(place, "text") if keyed_by_id else field_of(key)
            owner = found and (found.role or role or (last if found.slot != "text" else None))
            if found is None or owner is None:
                if extra := self._under_free_key(key, value, line, role):
                    groups[-1].extras.append(extra)
                continue
            last = owner
            identity = (owner, stem)
            if identity in groups[-1].keys:
                if value == "":
                    continue
                groups.append(self._next_group(groups[-1], owner, line))
            group = groups[-1]
            group.keys.add(identity)
            if keyed_by_id:
                group.put(owner, "id", key, key)
            if not isinstance(value, JsonObject | JsonList):
                group.put(owner, found.slot, value if isinstance(value, str) else "", key)
            elif found.slot == "text" or isinstance(value, JsonObject):
                branch = self.rows(value, line, None if owner == "relation" else owner)
                group.branches.append([_with_id(row, owner, key) for row in branch] if keyed_by_id else branch)
        if not members.closed and not any(len(branch) > 1 for branch in groups[-1].branches + groups[-1].extras):
            groups[-1].row.whole = False
        return [row for group in groups for row in group.rows(role)]

    def _under_free_key(self, key: str, value: Value, line: int, role: str | None) -> list[Row]:
        """A wrapper such as "associations", or a name used as the key of its id or details."""
        if isinstance(value, str):
            named_by_key = role is not None and is_id(value) and role_of_id(value) == role and "_" not in key
            return [Row(line, {role: Named(key, value)})] if role and named_by_key else []
        if isinstance(value, JsonObject) and isinstance(own := value.get("id"), str) and not value.get("name", "label"):
            owner = role_of_id(own) if is_id(own) else None
            if owner:
                return self._object(replace(value, pairs=[*value.pairs, ("name", key)], lines=[]), owner)
        # A list of plain strings here is notes or synonyms, not a record.
        if isinstance(value, JsonList) and not any(isinstance(item, JsonObject | JsonList) for item in value.items):
            return []
        return self.rows(value, line)

    @staticmethod
    def _next_group(group: _Group, repeated: str, line: int) -> _Group:
        """A second drug belongs to the same disease, but a second disease starts afresh."""
        order = list(group.row.roles)
        before = order[: order.index(repeated)] if repeated in order else []
        kept = {role: group.row.roles[role] for role in before if role not in _LEAVES}
        return _Group(Row(line, kept), {key for key in group.keys if key[0] in kept})


def _with_id(row: Row, role: str, identifier: str) -> Row:
    return replace(row, roles=row.roles | {role: _merged(row.roles.get(role, Named()), Named(id=identifier))})
