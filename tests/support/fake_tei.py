"""A scripted TEI server. Texts that share words get similar vectors; each model id has a space of its own."""

import hashlib
import json
import re
from collections import deque

import numpy as np

from tests.support.model_server import LoopbackServer


class FakeTei(LoopbackServer):
    """Change `model_id` or `dimensions` to switch models, and set `down` to answer 503 to everything."""

    def __init__(self, model_id="fake/bag-of-words", dimensions=256, port=0):
        super().__init__(port)
        self.url = self.address
        self.model_id = model_id
        self.dimensions = dimensions
        self.max_batch = 32
        self.info = {}
        self.prompts = {"query", "document"}
        self.requests = []
        self.down = False
        self.delay = 0.0
        self._failures = deque()

    @property
    def texts(self):
        return [text for body in self.requests for text in body["inputs"]]

    def fail(self, status, times=1):
        self._failures.extend([status] * times)

    def vector(self, text):
        vector = np.zeros(self.dimensions)
        for word in re.findall(r"\w+", text.lower()) or [""]:
            digest = hashlib.sha256(f"{self.model_id} {word}".encode()).digest()
            vector[int.from_bytes(digest[:4]) % self.dimensions] += 1
        return vector / np.linalg.norm(vector)

    def handle(self, http, raw):
        if self.down:
            return http.reply(503, {"error": "unhealthy"})
        if http.path != "/embed":
            return http.reply(200, {"model_id": self.model_id, "max_client_batch_size": self.max_batch, **self.info})
        body = json.loads(raw)
        self.requests.append(body)
        self.stopped.wait(self.delay)
        if self._failures:
            return http.reply(self._failures.popleft(), {"error": "scripted failure"})
        if len(body["inputs"]) > self.max_batch:
            return http.reply(422, {"error": f"batch size > maximum allowed batch size {self.max_batch}"})
        if not all(body["inputs"]):
            return http.reply(400, {"error": "`inputs` cannot be empty"})
        if body.get("prompt_name") not in {None, *self.prompts}:
            return http.reply(422, {"error": "the prompt name was not found in the Sentence Transformers prompts"})
        return http.reply(200, [self.vector(text).tolist() for text in body["inputs"]])
