import pytest


def form(fields, *hidden):
    hidden = "".join(f"<input type=hidden name={name}>" for name in hidden)
    return f"<form method=post action=/save>{fields}{hidden}<p><button>Save</button></form>"


def then_save(*steps):
    """One reply: each step is the kind, the element's name and the fields of an action."""
    return lambda v: [*(v.do(kind, name, **f) for kind, name, f in steps), v.do("click", "Save")]


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)
