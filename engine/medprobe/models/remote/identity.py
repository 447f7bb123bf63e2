"""Whether the model that answered is the one that was asked for. Servers spell one model's name in many ways."""

import re

# What two names may differ in by leaving it out, but not by stating it differently.
_DETAILS = {
    "date": r"20\d\d-?\d\d-?\d\d|\d\d-20\d\d|\d\d-\d\d|\d{4}|0\d\d",
    "size": r"(?:\d+x|e)?\d+(?:\.\d+)?[bm]",
    "quantisation": r"[it]?q\d(?:-(?:[01kmsl]|x+[sl]|nl))*|(?:b?f|fp|mxfp|int)\d+|\d-?bit",
}
_PACKAGING = r"\d{5}-of-\d{5}|latest|preview|exp|instruct|it|chat|hf|gguf|mlx|awq|gptq|qat|ud|i1|a\d+b"
# OpenRouter's ways of routing, and LM Studio's number for a second copy.
_ROUTE = re.compile(r":(?:free|nitro|floor|online|extended|exacto|\d)$")
_PUBLISHER = re.compile(r"^(?:meta|google|openai|mistralai|microsoft|nvidia|ibm|huggingfacetb|qwen(?=-qwen))-")


def short_name(name: str) -> str:
    """Without a publisher or a folder, which may hold the user's name."""
    return re.split(r"[/\\]", name.rstrip("/\\"))[-1]


def _parts(name: str) -> tuple[str, dict[str, str]]:
    text = _ROUTE.sub("", short_name(name).lower())
    text = _PUBLISHER.sub("", re.sub(r"(?:(?!(?<=\d)\.\d)[^a-z0-9])+", "-", text))
    text, details = re.sub(rf"-(?:{_PACKAGING})(?![^-])", "", text), {}
    for kind, pattern in _DETAILS.items():
        if found := re.search(rf"-({pattern})(?![^-])", text):
            details[kind], text = found[1].replace("-", ""), text[: found.start()] + text[found.end() :]
    return re.sub(r"[-.]", "", text), details


def same_model(first: str, second: str) -> bool:
    """So gpt-4o may be gpt-4o-2024-08-06, and qwen3 may be Qwen3-8B-Q4_K_M.gguf, but gpt-4o-mini is another."""
    (one, stated), (other, also_stated) = _parts(first), _parts(second)
    return one == other and all(stated[kind] == also_stated[kind] for kind in stated.keys() & also_stated.keys())
