"""File Parser, PDF Fill and Split PDF, through the API."""

import io
import json
import re

import pytest
from pypdf import PdfReader

from tests.support import agents
from tests.support import documents as make
from tests.support.agents import block
from tests.support.site import Response


def upload(api, name, content):
    return api.post("/v1/upload_file", files={"file": (name, content)}).json()["s3_uri"]


def run(api, kind, name, content, *later, **fields):
    blocks = [block(kind, "it", file_url="file", **fields), *later]
    agent = agents.save(api, blocks, [agents.parameter("file", "file_url")])
    return agents.run(api, agent, file=upload(api, name, content))


def output(result, label="it"):
    assert result["status"] == "completed", result["failure_reason"]
    return result["output"][f"{label}_output"]


def part_of(view):
    return re.search(r"<(part|document)>\n(.*)\n</\1>", view.text, re.S)[2]


def completion(content, finish_reason):
    message = {"role": "assistant", "content": content}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    body = {"id": "x", "object": "chat.completion", "choices": [choice], "usage": usage}
    return Response(json.dumps(body), headers={"Content-Type": "application/json"})


@pytest.fixture
def provider(stack, model, site):
    """A model server that answers as the test says, errors included."""
    stack.configure(GOFER_MODEL_BASE_URL=f"{site.url}/v1")
    return lambda answer: site.__setitem__("POST /v1/chat/completions", answer)


def test_each_file_of_a_zip_can_be_parsed_with_no_model(api):
    content = make.archive(
        {
            "march/data.csv": "id\n007\n",
            "april/data.csv": "id\n008\n",
            "__MACOSX/._data.csv": "x",
            "book": make.workbook(Data=[["n"], [1]]),
            "letter.pdf": make.pdf("One", "Two"),
        }
    )
    inner = block("file_url_parser", "one", file_url="{{ current_value.file_path }}")
    loop = block("for_loop", "each", loop_variable_reference="it_output", loop_blocks=[inner])
    result = run(api, "file_url_parser", "all.zip", content, loop, json_schema={"a": "string"})
    first = {"file_name": "data.csv", "file_path": "SKYVERN_DOWNLOAD_DIRECTORY/march_data.csv"}
    assert output(result)[0] == first | {"file_size": 7}
    parsed = [item[0]["output_value"] for item in output(result, "each")]
    assert parsed == [[{"id": "007"}], [{"id": "008"}], [{"n": 1}], "One\n\nTwo"]


def test_a_large_table_reaches_later_blocks_and_the_result(api):
    content = "id,name\n" + "".join(f"{n:06},Name {n}\n" for n in range(10_000))
    stop = block("terminate", "stop", reason="Last {{ it_output[-1].id }}")
    result = run(api, "file_url_parser", "big.csv", content.encode(), stop)
    assert "Last 009999" in result["failure_reason"]
    assert len(result["output"]["it_output"]) == 10_000


def test_the_older_parser_takes_only_pdfs(api):
    assert output(run(api, "pdf_parser", "a.pdf", make.pdf("Hello"))) == "Hello"
    failed = run(api, "pdf_parser", "a.pdf", b"<html>Sign in</html>")
    assert "a.pdf is a web page" in failed["failure_reason"]


def test_a_long_document_is_read_whole_and_merged(api, model):
    invoices = [{"number": f"N{n}", "lines": [f"L{n}-{m}" for m in range(90)]} for n in range(12)]
    lines = ["Supplier Acme"]
    for invoice in invoices:
        lines += [
            f"Invoice {invoice['number']}",
            *(f"{x} {'goods ' * 8}" for x in invoice["lines"]),
        ]
    pages = ["\n".join(lines[at : at + 50]) for at in range(0, len(lines), 50)]

    def brain(view):
        if "<part>" not in view.text:
            return {"fields": [{"add": True}]}
        part = part_of(view)
        found = [
            {
                "number": next(iter(re.findall(r"^N\d+", text)), None),
                "lines": re.findall(r"L\d+-\d+", text),
            }
            for text in part.split("Invoice ")
        ]
        answer = {
            "supplier": "Acme" if "Supplier" in part else None,
            "note": None,
            "count": part.count("Invoice "),
            "invoices": [each for each in found if each["number"] or each["lines"]],
        }
        return {"answer": answer, "continued": ["$.invoices"] if found[0]["lines"] else []}

    model.brain = brain
    text = {"type": "string"}
    invoice = {"properties": {"number": text, "lines": {"items": text}}, "required": ["number"]}
    schema = {
        "type": "object",
        "properties": {
            **{"supplier": text, "note": text, "count": {"type": "integer"}},
            "invoices": {"type": "array", "items": invoice, "minItems": 12},
        },
        "required": ["supplier", "invoices"],
    }
    result = run(api, "file_url_parser", "all.pdf", make.pdf(*pages), json_schema=schema)
    assert output(result) == {"supplier": "Acme", "count": 12, "invoices": invoices}
    assert len(model.views) > 3


def test_a_reply_that_is_cut_off_is_asked_for_in_smaller_parts(api, provider):
    def answer(request):
        asked = json.loads(request.body)["messages"][-1]["content"]
        ids = re.findall(r"\d+", re.search(r"<(part|document)>(.*)</\1>", asked, re.S)[2])
        reply = json.dumps({"answer": ids})
        return completion(reply, "stop") if len(ids) <= 100 else completion(reply[:99], "length")

    provider(answer)
    ids = [f"{n // 2:07}" for n in range(400)]  # equal rows are not duplicates
    content = "\n".join(["id", *ids]).encode()
    assert output(run(api, "file_url_parser", "a.csv", content, json_schema=["string"])) == ids


def test_scans_and_images_go_to_a_vision_model(api, model):
    model.brain = lambda view: {"text": f"Scanned {view.text}", "answer": {"total": 5}}
    mixed = make.joined(make.pdf("Typed"), make.picture("PDF"))
    assert output(run(api, "file_url_parser", "a.pdf", mixed)) == "Typed\n\nScanned Page 2"
    result = run(api, "file_url_parser", "a.png", make.picture(), json_schema={"total": "number"})
    assert output(result) == {"total": 5}
    assert [view.has_image for view in model.views] == [True, True]


def test_a_scan_fails_on_a_model_without_vision(api, provider, site):
    refusal = json.dumps({"error": {"message": "This model does not support image input"}})
    provider(lambda request: Response(refusal, 400, {"Content-Type": "application/json"}))
    result = run(api, "file_url_parser", "scan.pdf", make.picture("PDF"))
    assert "can't read pictures" in result["failure_reason"]
    assert all(b"image_url" in request.body for request in site.requests)


def test_a_form_is_filled_with_given_values_only(api, model):
    values = {"f1": "Иван Петров", "zip": "00501", "agree": True, "plan": "Plus", "days": ["Tue"]}
    slips = [{"notes": "Made up"}, {"country": "Spain"}]

    def brain(view):
        slip = slips[1:] if "not in the instructions" in view.text else slips
        return {"fields": values | ({} if "takes only" in view.text else slip[0])}

    model.brain = brain
    payload = {"name": "Иван Петров", "postcode": "00501"}
    result = run(api, "pdf_fill", "form.pdf", make.form(), prompt="Join Plus.", payload=payload)
    filled = output(result)
    assert (filled["fields"], len(model.views)) == (values, 3)
    assert filled["file_path"] == "SKYVERN_DOWNLOAD_DIRECTORY/form_filled.pdf"
    assert '"left":"Full name"' in model.views[0].text and "office" not in model.views[0].text
    stored = PdfReader(io.BytesIO(api.get(filled["downloaded_files"][0]["url"]).content))
    assert stored.get_fields()["f1"]["/V"] == "Иван Петров"


def test_a_flat_pdf_cannot_be_filled(api):
    result = run(api, "pdf_fill", "flat.pdf", make.pdf("Name:"), prompt="Ann")
    assert "flat.pdf has no form fields" in result["failure_reason"]


def test_a_split_that_loses_or_invents_pages_is_corrected(api, model):
    def brain(view):
        last = 4 if "page 4 must" in view.text else 3 if "no range" in view.text else 9
        documents = [{"name": "A", "ranges": [[2, 2]]}, {"name": "B", "ranges": [[3, last]]}]
        return {"documents": documents, "left_out": [[1, 1]]}

    model.brain = brain
    content = make.pdf("Cover", "Invoice A", "Invoice B", "More of B")
    split = output(run(api, "split_pdf", "all.pdf", content, prompt="One for each invoice."))
    assert split["pages_left_out"] == [1]
    assert {
        each["file_name"]: [
            page.extract_text()
            for page in PdfReader(io.BytesIO(api.get(each["url"]).content)).pages
        ]
        for each in split["documents"]
    } == {"A.pdf": ["Invoice A"], "B.pdf": ["Invoice B", "More of B"]}


def test_a_long_pdf_is_split_from_notes_on_every_page(api, model):
    def brain(view):
        pages = re.findall(r"\[Page (\d+)]\n(\w+)", view.text)
        if '"notes"' in view.system:
            return {"notes": [word for _, word in pages]}
        starts = [int(number) for number, word in pages if word == "Start"]
        ends = [*(start - 1 for start in starts[1:]), len(pages)]
        ranges = zip(starts, ends, strict=True)
        return {"documents": [{"name": "Part", "ranges": [each]} for each in ranges]}

    model.brain = brain
    filler = ("\n" + "text " * 15) * 20
    content = make.pdf(*(("More" if n % 45 else "Start") + filler for n in range(70)))
    split = output(run(api, "split_pdf", "long.pdf", content, prompt="At each start."))
    made = [(each["file_name"], len(each["pages"])) for each in split["documents"]]
    assert made == [("Part.pdf", 45), ("Part (2).pdf", 25)]
