"""A prompt as the text that a model continues, through the model's own chat template."""

import json
import re
from datetime import datetime
from typing import Any

from jinja2 import TemplateError

from medprobe.models.base import Message

# Some templates write today's date into every prompt, so that the same question would get other answers tomorrow.
_DATE = datetime(2026, 1, 1)
_TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
# How the templates of models that always think end, and what takes the model on to its answer.
_TO_THE_ANSWER = {
    "<think>": "\n</think>\n\n",
    "<thought>": "\n</thought>\n\n",
    "<seed:think>": "</seed:think>",
    "<|channel>thought": "<channel|>",
    "[THINK]": "[/THINK]",
    "<|start|>assistant": "<|channel|>final<|message|>",
}


def render(tokenizer: Any, messages: tuple[Message, ...]) -> str:
    """The conversation up to where the model's answer begins, with thinking turned off."""
    turns = [{"role": message.role, "content": message.content} for message in messages]
    template = _TODAY.sub(lambda call: json.dumps(_DATE.strftime(call[2])), tokenizer.get_chat_template())
    try:
        text: str = tokenizer.apply_chat_template(
            turns, tokenize=False, add_generation_prompt=True, enable_thinking=False, chat_template=template
        )
    except TemplateError:
        if messages[0].role != "system":
            raise
        # Some templates refuse a system turn.
        return render(tokenizer, (Message("user", f"{messages[0].content}\n\n{messages[1].content}"), *messages[2:]))
    return text + next((rest for end, rest in _TO_THE_ANSWER.items() if text.rstrip().endswith(end)), "")
