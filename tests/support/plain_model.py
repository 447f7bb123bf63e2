"""A local model used the plain way: float32, one whole forward pass a question, and `generate`."""

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer


class PlainModel:
    def __init__(self, folder):
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).eval()

    def _tokens(self, prompt):
        turns = [{"role": message.role, "content": message.content} for message in prompt.messages]
        text = self.tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True) + prompt.start
        return self.tokenizer(text, add_special_tokens=False, return_tensors="pt")

    @torch.inference_mode()
    def yes_probability(self, prompt):
        chances = self.model(**self._tokens(prompt), logits_to_keep=1).logits[0, -1].double().softmax(0)
        yes, no = (
            sum(chances[self.tokenizer.encode(space + form)[0]] for space in ("", " ") for form in (word, word.title()))
            for word in ("yes", "no")
        )
        return float(yes / (yes + no))

    @torch.inference_mode()
    def write(self, prompt):
        tokens = self._tokens(prompt)
        written = self.model.generate(**tokens, max_new_tokens=prompt.max_tokens, do_sample=False)
        return prompt.start + self.tokenizer.decode(
            written[0, tokens["input_ids"].shape[1] :], skip_special_tokens=True
        )
