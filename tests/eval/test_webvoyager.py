import json

import pytest

from gofer_cli.eval import webvoyager
from gofer_cli.failure import Invalid
from tests.support.model import done


def brain(view):
    if "Grade a browser agent" in view.text:
        right = '"answer":"12 euros"' in view.text and "(golden) 12 euros" in view.text
        return {"answer": {"success": right and "SCREEN TEXT" in view.text, "reason": "Compared."}}
    if view.has_image and not view.page:
        return {"text": "SCREEN TEXT"}
    return done("Tea 12 euros", changed=False, data={"answer": "12 euros"})


def test_a_judge_model_scores_the_answers(evaluate, site, model, tmp_path):
    site["/"] = "<p>Tea 12 euros<p>Coffee 15 euros"
    model.brain = brain
    tasks = [
        {"web_name": "Shop", "id": f"Shop--{n}", "ques": f"What does {item} cost?", "web": site.url}
        for n, item in enumerate(["tea", "coffee"])
    ]
    answers = [{"id": n, "type": "golden", "ans": f"{p} euros"} for n, p in enumerate([12, 15])]
    (tmp_path / "tasks.jsonl").write_text("\n".join(map(json.dumps, tasks)))
    (tmp_path / "answers.json").write_text(json.dumps({"Shop": {"answers": answers}}))

    report = evaluate("webvoyager", "tasks.jsonl", "--answers", "answers.json")

    outcomes = {run["task"]: run["outcome"] for run in report["runs"]}
    assert outcomes == {"Shop--0": "passed", "Shop--1": 'false "completed"'}


TASK = '{"id": "A--0", "ques": "Why?", "web": "https://example.com"}'


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (f"{TASK}\n\n{TASK}", "Line 3 .* repeats the id A--0"),
        ('{"id": "A--0", "web": "x"}', "Line 1 .* ques: Field required"),
        (f"{TASK}\n{{", "Line 2"),
        ("\n", "is empty"),
    ],
)
def test_a_bad_task_file_names_its_line(tmp_path, text, fault):
    (tmp_path / "tasks.jsonl").write_text(text)
    with pytest.raises(Invalid, match=fault):
        webvoyager.read_tasks(tmp_path / "tasks.jsonl")
