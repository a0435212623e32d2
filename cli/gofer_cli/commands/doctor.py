"""`gofer doctor`."""

import typer


def doctor() -> None:
    """Say what is missing here, and how to get it.

    It installs and starts nothing. The exit code is 1 if something needs you.
    """
    from gofer_cli.stack import checks

    findings = checks.examine()
    for finding in findings:
        print(f"{finding.verdict:<9}{finding.subject:<13}{finding.detail}")
    raise typer.Exit(any(finding.verdict == "missing" for finding in findings))
