import re

from tests.support.model import done
from tests.support.stack import error_of

MARKUP = "<script>alert(1)</script>"


def brain(view):
    """Right on click-button, wrong on enter-text, and claims the rest without acting."""
    if "was submitted" in view.page:
        return done("Your answer was submitted.")
    if button := re.search(r'Click on the "(\w+)" button', view.page):
        return {"note": MARKUP, "actions": [view.do("click", button[1])]}
    if "into the text field" in view.page:
        return [view.do("click", "Submit")]
    return done("Submit", changed=False)


def test_rewards_decide_and_a_rerun_keeps_every_run(evaluate, model, stack, tmp_path):
    model.brain = brain
    (tmp_path / "tasks.txt").write_text("click-button\r\n\nEnter-Text\nenter-password\n")

    report = evaluate("miniwob", "tasks.txt")

    runs = {run["task"]: run for run in report["runs"]}
    assert {task: (run["outcome"], run["verdict"]["reward"]) for task, run in runs.items()} == {
        "click-button": ("passed", 1),
        "enter-text": ("wrong answer", -1),
        "enter-password": ('false "completed"', 0),
    }
    assert [report["summary"][n] for n in ("passed", "wrong_answer", "false_completed")] == [1] * 3
    assert not any(re.search("reward|Time left|START", view.text) for view in model.views)
    [click] = [step for step in runs["click-button"]["steps"] if step["reasoning"] == MARKUP]
    assert (tmp_path / "report" / click["screenshot"]).read_bytes()[:2] == b"\xff\xd8"
    pages = "".join(page.read_text() for page in (tmp_path / "report").glob("*.html"))
    assert "&lt;script&gt;" in pages
    assert "<script" not in pages
    assert "127.0.0.1:" not in stack.gofer("config", "list").stdout.replace(model.url, "")

    first = runs["enter-text"]["verdict"]["reason"]
    seed = re.search(r"Seed (\d+)", first)[1]
    only = ("--only", "enter-text", "--only", "click-button")
    again = evaluate("miniwob", "tasks.txt", "--failed", *only, "--seed", seed)

    assert [run["verdict"]["reason"] for run in again["runs"][3:]] == [first]
    assert (again["summary"]["tasks"], again["summary"]["reruns"]) == (3, 1)


def test_an_unknown_task_is_named(gofer, tmp_path):
    (tmp_path / "tasks.txt").write_text("click-button\nno-such-task")
    assert "no task no-such-task" in error_of(gofer("eval", "miniwob", "tasks.txt"), 3)
