"""A small real model behind an OpenAI-compatible server. Needs torch and transformers.

python -m bench.weak_model --port 8200
"""

import argparse
import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from os.path import commonprefix
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"


def text_of(content: str | list[dict[str, Any]]) -> str:
    """The model can't see, so pictures are dropped."""
    return content if isinstance(content, str) else "\n".join(p.get("text", "") for p in content)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--max-tokens", type=int, default=48)
    parser.add_argument(
        "--lead", action="store_true", help="begin each step's reply as an action, so that it acts"
    )
    args = parser.parse_args()
    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(NAME)
    model = AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32)
    cache, cached = DynamicCache(), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            chat = [each | {"content": text_of(each["content"])} for each in request["messages"]]
            # The nearest that it has to a JSON mode: the reply is begun for it.
            opening = '{"' if request.get("response_format") else ""
            if args.lead and '"actions"' in chat[0]["content"]:
                opening = '{"actions":[{"do":"'
            prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
            given = tokenizer(prompt + opening, return_tensors="pt")
            read = given.input_ids.shape[1]
            # What this prompt shares with the last one isn't computed again.
            tokens = given.input_ids[0].tolist()
            shared = len(commonprefix([cached, tokens[:-1]]))  # noqa: RUF071  # not paths
            if surplus := cache.get_seq_length() - shared:
                cache.crop(-surplus)
            cached[:] = tokens
            options = {"max_new_tokens": args.max_tokens, "do_sample": False}
            if args.lead:
                options |= {"stop_strings": ["}"], "tokenizer": tokenizer}
            made = model.generate(**given, past_key_values=cache, **options)[0][read:]
            text = opening + tokenizer.decode(made, skip_special_tokens=True)
            ended = made[-1] == tokenizer.eos_token_id
            if args.lead and "}" in text:  # one action, or one flat object
                text = text[: text.index("}") + 1] + "]}" * opening.count("[")
                ended = True
            print(json.dumps(text), flush=True)
            choice = {
                "index": 0,
                "message": {"role": "assistant", "content": text},
                "finish_reason": "stop" if ended else "length",
            }
            usage = {"prompt_tokens": read, "completion_tokens": len(made)}
            usage["total_tokens"] = read + len(made)
            reply = {"id": "local", "object": "chat.completion", "created": 0, "model": NAME}
            body = json.dumps(reply | {"choices": [choice], "usage": usage}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    HTTPServer(("127.0.0.1", args.port), Handler).serve_forever()


if __name__ == "__main__":
    main()
