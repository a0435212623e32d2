"""The columns of a sheet or a table: their letters, and a name for each."""


def index(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters))) - 1


def letters(column: int) -> str:
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def distinct_names(titles: list[str], stand_ins: list[str]) -> list[str]:
    """No column is lost to a blank or repeated title, and none takes another's."""
    names: dict[str, None] = {}
    written = set(titles)
    for title, stand_in in zip(titles, stand_ins, strict=True):
        name = stem = title or stand_in
        copy = 1
        while name in names or (name != title and name in written):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
    return list(names)
