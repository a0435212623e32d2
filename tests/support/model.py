"""A scripted model: an OpenAI-compatible server whose `brain` answers from the request alone."""

import json
import re
import traceback

from tests.support.site import Response, Site


class View:
    """One request, as a brain sees it."""

    def __init__(self, body):
        parts = [
            part
            for message in body["messages"]
            for part in (
                [{"text": message["content"]}]
                if isinstance(message["content"], str)
                else message["content"]
            )
        ]
        self.texts = [part["text"] for part in parts if "text" in part]
        self.text = "\n".join(self.texts[1:])
        self.system = self.texts[0]
        self.has_image = any("image_url" in part for part in parts)
        self.history, _, rest = self.text.partition("<page>")
        self.page = rest.partition("</page>")[0]

    def ref(self, name, row=""):
        """The first control called `name`, on a line that holds `row`."""
        for line in self.page.splitlines():
            if row in line and (found := re.search(rf'\[(\w+)\] \w+ "{re.escape(name)}"', line)):
                return found[1]
        raise LookupError(f"No {name!r} in:\n{self.page}")

    def do(self, kind, name=None, row="", source="task", **fields):
        ref = {"ref": self.ref(name, row)} if name is not None else {}
        return {"do": kind, **ref, **fields, "from": source}


def done(*evidence, source="task", **fields):
    return [{"do": "done", "evidence": list(evidence), "from": source, **fields}]


def stop(reason, **fields):
    return [{"do": "stop", "reason": reason, **fields}]


class ScriptedModel:
    """A brain returns a list of actions, any JSON object, or the reply's raw text."""

    def __init__(self):
        self._site = Site()
        self._site["POST /v1/chat/completions"] = self._complete
        self.url = f"{self._site.url}/v1"
        self.close = self._site.close
        self.reset()

    def reset(self):
        self.brain = lambda view: stop("This test has no brain.")
        self.validator = lambda view: {"met": True}
        self.views = []

    def _complete(self, request):
        view = View(json.loads(request.body))
        self.views.append(view)
        try:
            reply = (self.validator if '"met"' in view.system else self.brain)(view)
        except Exception:
            reply = stop(traceback.format_exc())  # shows in the test's failure
        reply = {"actions": reply} if isinstance(reply, list) else reply
        message = {
            "role": "assistant",
            "content": reply if isinstance(reply, str) else json.dumps(reply),
        }
        completion = {
            "id": "scripted",
            "object": "chat.completion",
            "created": 0,
            "model": "scripted",
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
        }
        return Response(json.dumps(completion), headers={"Content-Type": "application/json"})
