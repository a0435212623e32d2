"""What a person does on many pages."""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def act(page, row, name):
    page.get_by_role("row", name=row).get_by_role("button", name="Actions").click()
    page.get_by_role("menuitem", name=name).click()
