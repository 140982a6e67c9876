"""LLM-AUG: show a language model a class's embeddings, and ask it for more (Gajjar et al., arXiv 2604.17770)."""

import math

import numpy as np

from llmaug_edge.augment.gate import Gate
from llmaug_edge.augment.ollama_client import Llm
from llmaug_edge.augment.projection import Projection
from llmaug_edge.augment.prompts import STYLES
from llmaug_edge.augment.request import Request

# A model that goes on for longer begins to repeat itself.
_ROWS_PER_ASK = 10
_SPARE_ASKS = 3


class LlmAugmenter:
    def __init__(self, llm: Llm, style: str, shown_count: int, dimensions: int) -> None:
        self.llm, self._style = llm, STYLES[style]
        self._shown_count, self._dimensions = shown_count, dimensions
        self.prompt_tokens = self.reply_tokens = 0

    def fill(self, request: Request, gate: Gate) -> None:
        rng = np.random.default_rng(request.seed)
        projection = Projection(request.neighbourhood, self._dimensions)
        # Impaired copies make up the number, so that even one example shows a spread.
        copies = rng.permutation(request.neighbourhood[len(request.examples) :])
        shown = projection.to_numbers(rng.permutation(np.vstack([request.examples, copies])[: self._shown_count]))
        gate.treat_as_seen(projection.to_rows(shown))
        for _ in range(math.ceil(request.wanted / _ROWS_PER_ASK) + _SPARE_ASKS):
            if (missing := request.wanted - len(gate.accepted)) <= 0:
                break
            prompt = self._style.prompt(request.name, shown, min(missing, _ROWS_PER_ASK))
            reply = self.llm.generate(prompt.text, int(rng.integers(2**31)), prompt.max_tokens, **prompt.request)
            self.prompt_tokens += reply.prompt_tokens
            self.reply_tokens += reply.reply_tokens
            for numbers in (self._style.read(reply.text, reply.complete, projection.dimensions) or [None])[:missing]:
                with np.errstate(invalid="ignore", over="ignore"):
                    gate.offer(None if numbers is None else projection.to_rows(numbers))
