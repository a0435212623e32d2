"""The report's folder: results.json, index.html, and a page for each run."""

from pathlib import Path

from jinja2 import Environment, PackageLoader
from pydantic import ValidationError

from gofer_cli.eval.results import Result, Results
from gofer_cli.eval.suite import Suite
from gofer_cli.failure import Invalid

_TEMPLATES = Environment(loader=PackageLoader("gofer_cli.eval"), autoescape=True)


class Report:
    def __init__(self, folder: Path, suite: Suite) -> None:
        self.folder = folder
        self.index = folder / "index.html"
        self._json = folder / "results.json"
        self.results = Results(suite=suite.name, method=suite.method)
        if self._json.exists():
            try:
                self.results = Results.model_validate_json(self._json.read_bytes())
            except ValidationError:
                raise Invalid(f"{self._json} is not a report of `gofer eval`.") from None
        if self.results.suite != suite.name:
            raise Invalid(f"{folder} holds a report of {self.results.suite}. Choose another --out.")

    def add(self, result: Result) -> None:
        self.results.runs.append(result)
        page = _TEMPLATES.get_template("run.html").render(run=result)
        _replace(self.folder / f"run-{len(self.results.runs)}.html", page)
        _replace(self._json, self.results.model_dump_json(indent=1))
        index = _TEMPLATES.get_template("index.html")
        _replace(self.index, index.render(results=self.results, latest=self.results.latest))


def _replace(path: Path, text: str) -> None:
    """A reader never sees half a file."""
    draft = path.with_suffix(".draft")
    draft.write_text(text, "utf-8")
    draft.replace(path)
