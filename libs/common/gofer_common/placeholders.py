"""What stands for a credential's field until the moment that it is typed: `{{key.field}}`."""

import re

# The key of a code or link that belongs to no credential.
VERIFICATION = "verification"

ONE_TIME = ("totp", "magic_link")
CARD = (
    *("card_number", "card_cvv", "card_exp", "card_exp_month", "card_exp_year", "card_exp_yy"),
    *("card_holder_name", "card_brand"),
)
FIELDS = ("username", "password", "secret_value", *ONE_TIME, *CARD)
MASKED = ("password", "secret_value", "card_number", "card_cvv", *ONE_TIME)

ANY_FIELD = "|".join(sorted(FIELDS, key=len, reverse=True))
PLACEHOLDER = re.compile(rf"\{{\{{\s*(\w+)\.({ANY_FIELD})\s*\}}\}}")


def written(key: str, field: str) -> str:
    return f"{{{{{key}.{field}}}}}"
