"""Sending a console form as a browser would: with its hidden fields, and whatever was not typed over."""

from html.parser import HTMLParser


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.fields, self.open = [], None, None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.fields = {}
            self.forms.append(self.fields)
        elif self.fields is None:
            return
        elif tag in ("textarea", "select", "button") and given.get("name"):
            self.open = (tag, given["name"])
            self.fields.setdefault(given["name"], [""] if tag == "textarea" else [])
        elif tag == "option" and self.open and "selected" in given:
            self.fields[self.open[1]].append(given["value"])
        elif tag == "input" and given.get("name"):
            is_box = given.get("type") == "checkbox"
            sent = [given.get("value") or "on" * is_box] * (not is_box or "checked" in given)
            self.fields.setdefault(given["name"], []).extend(sent)

    def handle_data(self, data):
        if self.open and self.open[0] == "textarea":
            self.fields[self.open[1]][0] += data.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        if tag == "form":
            self.fields = None
        if self.open and tag == self.open[0]:
            self.open = None


def form_in(response, having):
    """The values of the page's form that has this field or button."""
    parser = _Fields()
    parser.feed(response.text)
    return next(fields for fields in parser.forms if having in fields)


def notices(response):
    return " ".join(str(message) for message in response.context["messages"])
