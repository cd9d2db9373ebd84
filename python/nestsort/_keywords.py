"""Keywords, which have the names of the command's flags, sorted into the sections of a job. The crate checks them."""

import difflib
import json
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from ._errors import invalid_call
from ._files import FilePath, RunOptions

Texts: TypeAlias = str | Sequence[str]
Keys: TypeAlias = tuple[list[str], list[str]]


class Transaction(TypedDict, total=False):
    """The settings that belong to one path of `at`."""

    by: Texts | None
    group_by: Texts | None
    unique: bool
    limit: int | None
    optional: bool
    members: bool
    with_: Texts | None
    sections: bool


class InputSettings(TypedDict, total=False):
    format: Literal["xml", "json", "jsonl", "csv", "fixed", "x12", "edifact"] | None
    encoding: str | None
    null: str | int | Sequence[str | int] | None
    delimiter: str | None
    quote: Literal["double", "none"] | None
    header: bool | None
    no_header: bool
    skip: int | None
    footer: int | None
    type_column: int | str | None
    record_length: int | None
    ns: Mapping[str, str] | None
    comments: Literal["move", "stay"] | None
    record_ordering: Literal["ordered", "all-records", "first-record"] | None
    envelope: Literal["same", "first"] | None


class Resources(TypedDict, total=False):
    memory: int | str | None
    max_records: int | None
    max_temp_files: int | None
    compress_temp: bool
    temp_dir: FilePath | None
    threads: int | None


class Links(TypedDict, total=False):
    id: str | None
    parent: Texts | None
    graph: bool
    children_first: bool
    orphans: Literal["unmatched", "roots"] | None
    self_root: bool
    root: str | int | Sequence[str | int] | None
    links_only: bool
    schema: FilePath | None


class Settings(Transaction, InputSettings, Resources, Links, total=False):
    """The keywords that make a job."""

    at: str | Mapping[str, Texts | Transaction | None] | None
    max_errors: int | None


class Keywords(Settings, RunOptions, total=False):
    """The keywords of a call that makes a job and runs it."""


SWITCHES = {name for name, kind in Keywords.__annotations__.items() if kind is bool}
TEXT_LISTS = {"by", "group_by", "with_", "null", "root", "parent"}
TRANSACTION_KEYWORDS = {"at", *Transaction.__annotations__}
# The keywords whose settings have other names in a job file.
SETTING_NAMES = {"ns": "namespaces", "with_": "with"}
KEYWORD_NAMES = {setting: keyword for keyword, setting in SETTING_NAMES.items()}


def keyword_of(setting: str) -> str:
    return KEYWORD_NAMES.get(setting, setting.replace("-", "_"))


def refuse_unknown(keywords: Iterable[str], known: Collection[str]) -> None:
    for name in keywords:
        if name not in known:
            guess = "".join(f". Did you mean {near!r}?" for near in difflib.get_close_matches(name, known, 1))
            raise TypeError(f"unexpected keyword argument {name!r}{guess}")


def stated(keywords: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """The keywords that say something. None says nothing, and neither does a switch that is off."""
    given = {keyword_of(name): value for name, value in keywords.items()}
    refuse_unknown(given, known)
    # A job file may turn on `compress-temp`, so turning it off means something.
    return {
        name: texts(name, value) if name in TEXT_LISTS else value
        for name, value in given.items()
        if value is not None and not (value is False and name in SWITCHES and name != "compress_temp")
    }


def texts(name: str, value: Any) -> list[str]:
    # A set is refused, since its order would change from run to run.
    items = [value] if isinstance(value, str | bytes) or not isinstance(value, Sequence) else value
    if not all(isinstance(item, str) or type(item) is int for item in items):
        raise TypeError(f"{name} is a str or a list of str, not {value!r}")
    return [str(item) for item in items]


def section(keywords: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    return {SETTING_NAMES.get(name, name.replace("_", "-")): own for name, own in keywords.items() if name in names}


def shared_sections(keywords: Mapping[str, Any], is_complex: bool) -> dict[str, Any]:
    """All but the transactions, as a job file has it."""
    reading = section(keywords, InputSettings.__annotations__)
    if reading.pop("no-header", False) and reading.setdefault("header", False):
        raise invalid_call("header=True contradicts no_header=True", "leave out one of them")
    job = {"input": reading, "resources": section(keywords, Resources.__annotations__)}
    if is_complex:
        return job | {"complex": section(keywords, {"max_errors", *Links.__annotations__})}
    return job | section(keywords, {"max_errors"})


def transactions(keywords: Mapping[str, Any]) -> tuple[dict[str, Any], list[Keys]]:
    """The transactions as a job file has them, and beside them the keys of each, which are in the flags' notation."""
    at, top = keywords.get("at"), {name: own for name, own in keywords.items() if name in Transaction.__annotations__}
    listed: list[tuple[str | None, dict[str, Any]]]
    if isinstance(at, Mapping):
        listed = [(None, top)] if top else []
        for path, own in at.items():
            listed.append((path, stated(own if isinstance(own, Mapping) else {"by": own}, Transaction.__annotations__)))
    elif at is None or isinstance(at, str):
        listed = [(at, top)] if top or at is not None else []
    else:
        raise TypeError(f"at is a path, or a dict from paths to their keys or settings, not {type(at).__name__}")
    tables, keys = {}, []
    for number, (path, own) in enumerate(listed):
        keys.append((own.pop("group_by", []), own.pop("by", [])))
        own["with_"] = "|".join(own.get("with_", [])) or None
        tables[str(number)] = {"path": path, **section(own, own)}
    return tables, keys


def to_json(job: Mapping[str, Any]) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        raise TypeError(f"no setting takes a {type(value).__name__}: {value!r}")

    return json.dumps(job, default=plain)


def spell(setting: str, value: str | None, has_job: bool) -> str:
    """A setting that a message names, as the caller can type it. The native module calls this."""
    keyword = keyword_of(setting)
    literal = json.dumps(value, ensure_ascii=False)
    if value is None:
        literal = "True" if keyword in SWITCHES else ""
    elif value in ("true", "false") and keyword in {"header", *SWITCHES}:
        literal = value.title()
    elif value == "FILE" or (value.isdecimal() and keyword not in {"at", "id", "delimiter", *TEXT_LISTS}):
        literal = value
    if has_job and keyword in TRANSACTION_KEYWORDS:
        if keyword == "by":
            return "the job's `sort-key`" if value is None else f"the keys `{value}`"
        name = {"at": "path", "group-by": "group"}.get(setting, setting)
        return f"`{name} = {'true' if literal == 'True' else literal}` in the job" if literal else f"the job's `{name}`"
    return "check()" if keyword == "check" else f"{keyword}={literal}"
