"""Finding the code and the sign-in links in an email or a text message."""

import re
from dataclasses import dataclass, field

from gofer_common.mail import markup

_BARE_CHARS = 10  # text up to this long is the code itself
_SEARCHED_CHARS = 50_000
_MAX_LINKS = 5
_NEAR_CHARS = 160

_HTML = re.compile(r"<(?:html|body|div|p|table|td|a|br|span|b|strong|h\d)\b[^<>]*>", re.I)
_URL = re.compile(r"https?://[^\s<>\"\])]+", re.I)
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+\.[\w.]+")
_CANDIDATE = re.compile(
    r"(?<![\w#$€£+*•/])(?<!\d[-.,: ])(?<!\d\) )(?<![A-Z]{2}-)"
    r"(\d{3,4}[ -]\d{3,4}|\d(?: \d){3,7}|[A-Z\d]{3,4}-[A-Z\d]{3,4}|[A-Za-z\d]{4,10})"
    r"(?![\w%/]|[-.,:]\d| \d{3}|-\w)"
)
_CUE = re.compile(
    r"\b(?:\w*code|c[oó]digo|codice|kode?|otp|pin|passcode|token|(?:one.time|temporary) password"
    r"|2fa|код)\b|验证码|驗證碼|コード|인증\s?번호",
    re.I,
)
_WEAK_CUE = re.compile(r"\b(?:verif\w+|authenticat\w+|to (?:sign|log) ?in)\b", re.I)
_OTHER_CODE = re.compile(
    r"\b(?:zip|postal|post|promo\w*|discount|coupon|area|error|tracking|sort|referral|voucher"
    r"|booking|product|qr|bar|source)[ -]?code",
    re.I,
)
_OTHER_NUMBER = re.compile(
    r"(?:\b(?:order|invoice|account|ticket|case|ref(?:erence)?|ending(?: in| with)?|call|text"
    r"|phone|tel|fax|suite|box|copyright|id|usd|eur|gbp|other-kind|help to|stop to)|©|\(c\))"
    r"(?:\W{0,3}(?:number|no|id|us|at|on|is)\b){0,3}\W{0,3}$",
    re.I,
)
_INTRODUCED = re.compile(r"(?:\bis|\bist|\best|\bes|[:：]|\n|^)\s*$", re.I)  # noqa: RUF001
_IS_YOURS = re.compile(
    r"\s*(?:(?:is|as|ist|est|es) (?:your|the|ihr|dein|votre|tu|su)|to (?:sign|log|verify))\b", re.I
)
_SIGNS_IN = re.compile(r"(?:sign|log)[ _-]?(?:me )?[io]n|magic|verif|confirm|auth|anmeld", re.I)
_DOES_ELSE = re.compile(
    r"unsubscribe|opt.?out|preferences|privacy|terms|reset|report|revoke|deny|not.?(?:you|me)"
    r"|wasn.t|didn.t|did not|\.(?:png|gif|jpe?g|svg|css)\b",
    re.I,
)
_TOKEN = re.compile(r"[/=#?](?=[\w.~%-]*[\dA-Z])[\w.~%-]{8,}")


@dataclass(frozen=True)
class Found:
    code: str = field(default="", repr=False)
    links: list[str] = field(default_factory=list, repr=False)  # the likeliest first

    def __bool__(self) -> bool:
        return bool(self.code or self.links)


def find(message: str) -> Found:
    message = message.strip()
    if len(message) <= _BARE_CHARS:
        return Found(_joined(message))
    if _URL.fullmatch(message):
        return Found(links=[message])
    text = markup.as_text(message) if _HTML.search(message) else message
    text = re.sub(r"[^\S\n]+", " ", re.sub("[\u200b-\u200f\ufeff]", "", text))
    text = re.sub(r"\s*\n\s*", "\n", text)[:_SEARCHED_CHARS]
    return Found(_code(text), _links(text))


def _joined(code: str) -> str:
    return re.sub("[ -]", "", code) if re.fullmatch(r"[\d -]+", code) else code


def _code(text: str) -> str:
    """The candidate nearest to a word such as "code". Without such a word there is none."""
    text = _OTHER_CODE.sub("other-kind", _ADDRESS.sub("@", _URL.sub("", text)))
    text = re.sub(r"(?<=[\u3000-\ud7ff])(?=\d)|(?<=\d)(?=[\u3000-\ud7ff])", " ", text)
    scored = [
        (_score(text, found), -found.start(), found[1]) for found in _CANDIDATE.finditer(text)
    ]
    score, _, code = max(scored, default=(0, 0, ""))
    return _joined(code) if score > 0 else ""


def _score(text: str, found: re.Match[str]) -> float:
    code = found[1]
    before = text[max(found.start() - _NEAR_CHARS, 0) : found.start()]
    after = text[found.end() : found.end() + _NEAR_CHARS]
    alone = before[-1:] in ("", "\n") and after[:1] in ("", "\n")
    introduced = bool(_INTRODUCED.search(before))
    ends_clause = after[:1] in ("", "\n", ".", ",")
    claimed = bool(_IS_YOURS.match(after))
    if not re.search(r"\d", code) and not (code.isupper() and introduced and ends_clause):
        return 0
    if _OTHER_NUMBER.search(before[-40:]) or re.fullmatch(r"\d{9,}|\d{3}[ -]\d{4}", code):
        return 0
    if re.fullmatch(r"\d+(?:st|nd|rd|th|[ap]m|mins?)", code):
        return 0
    gaps = [
        gap + penalty
        for cue, penalty in ((_CUE, 0), (_WEAK_CUE, 60))
        for gap in (
            *(len(before) - each.end() for each in cue.finditer(before)),
            *(each.start() + (0 if claimed else 40) for each in cue.finditer(after)),
        )
    ]
    if not gaps:
        return 0
    set_apart = alone or claimed or (introduced and (ends_clause or min(gaps) < 10))
    doubtful = re.fullmatch(r"(?:19|20)\d\d", code) or not _joined(code).isdigit()
    if not set_apart and min(gaps) > (1 if doubtful else 70):
        return 0
    return 300 - min(gaps) + 100 * set_apart + 40 * (len(_joined(code)) >= 6) - 90 * bool(doubtful)


def _links(text: str) -> list[str]:
    """Those with a token in them, and with words of signing in, in them or just before."""
    scored, position = {}, 0
    for found in _URL.finditer(text):
        url, lead = found[0].rstrip(".,;!'"), text[position : found.start()][-_NEAR_CHARS:]
        position = found.end()
        path = "/" + "".join(url.split("/", 3)[3:])
        label = re.split(r"\n|\. |\[", lead.rstrip("\n :("))[-1]
        if _TOKEN.search(path) and not _DOES_ELSE.search(f"{label} {path.partition('?')[0]}"):
            signs = [_SIGNS_IN.search(each) for each in (label, path, lead)]
            scored[url] = sum(weight for weight, sign in zip((2, 2, 1), signs, strict=True) if sign)
    return sorted(filter(scored.get, scored), key=lambda url: -scored[url])[:_MAX_LINKS]
