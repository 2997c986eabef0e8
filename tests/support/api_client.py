from django.test import Client


class BotApi:
    """One bot's routes: `api.post("chat", {...})`. A path that starts with "/" is taken whole."""

    def __init__(self, slug, key):
        self.key = key
        self.base = f"/api/v1/bots/{slug}/"
        self.client = Client(headers={"Authorization": f"Bearer {key}"})

    def url(self, path):
        return path if path.startswith("/") else self.base + path

    def get(self, path, **query):
        return self.client.get(self.url(path), query)

    def post(self, path, body=None):
        return self.client.post(self.url(path), body or {}, content_type="application/json")

    def patch(self, path, body):
        return self.client.patch(self.url(path), body, content_type="application/json")

    def put(self, path, body):
        return self.client.put(self.url(path), body, content_type="application/json")

    def delete(self, path):
        return self.client.delete(self.url(path))

    def upload(self, path, **fields):
        return self.client.post(self.url(path), fields)
