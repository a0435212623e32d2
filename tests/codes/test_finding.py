"""Seeds as people paste them, and messages as sites write them."""

import pytest

from gofer_common import seeds
from gofer_common.errors import InvalidError
from gofer_vault.codes.finding import find
from tests.support.two_factor import totp

SEED = "GEZDGNBVGY3TQOJQGEZDGNBVGY======"
BARE = SEED.rstrip("=")


@pytest.mark.parametrize(
    "pasted",
    [
        SEED,
        BARE,
        " gezd gnbv gy3t qojq\u00a0gezd gnbv gy\n",
        "GEZD-GNBV-GY3T-QOJQ-GEZD-GNBV-GY",
        f"otpauth://totp/Shop%20#1:ada?issuer=Other&amp;secret={BARE.lower()}%3D%3D",
    ],
)
def test_a_seed_is_read_however_it_is_pasted(pasted):
    assert seeds.parse(pasted).code(5) == totp(SEED, 5)


def test_an_address_sets_digits_period_and_algorithm():
    seed = seeds.parse(f"otpauth://totp/a?secret={BARE}&digits=8&period=60&algorithm=sha256")
    assert (seed.code(5), seed.period) == (totp(SEED, 5, 8, "sha256"), 60)


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        ("123 456", "one-time code"),
        (f"{BARE}01", "digits 2 to 7"),
        (BARE[:10], "cut short"),
        (f"otpauth://hotp/a?secret={BARE}", "hotp"),
        ("otpauth://totp/a?issuer=b", "no `secret`"),
        (f"otpauth://totp/a?secret={BARE}&period=0", "period"),
        (f"otpauth://totp/a?secret={BARE}&algorithm=MD5", "algorithm"),
    ],
)
def test_a_bad_seed_is_named_and_not_quoted(pasted, cause):
    with pytest.raises(InvalidError, match=cause) as error:
        seeds.parse(pasted)
    assert BARE[:10] not in str(error.value)


CODES = {
    " 012 345\n": "012345",
    "AB12-CD": "AB12-CD",
    "G-482913 is your verification code.": "482913",
    "482913 is your code. Don't share it. Call 800-555-0199 or text HELP to 55512.": "482913",
    "Your code: 482-913. Valid until 12:30 on 2031-04-03.": "482913",
    "Use 4829 to sign in. © 2031 Shop, 1600 Main St": "4829",
    "Your security code is 2031.": "2031",
    "Code for order 77123456 (account ending in 4410): 482913": "482913",
    "To pay $1250.00 with card *4410 use OTP 482913. Ref 99887766": "482913",
    "Your verification code for 2031 taxes is 482913": "482913",
    "We sent a code to +1 555 010 4477. Your code is 4 8 2 9 1 3.": "482913",
    "Your confirmation code is below.\n\nK7Q-9XZ\n\nPO Box 12345": "K7Q-9XZ",
    "Your one-time password is a8Kd29.": "a8Kd29",
    "Your login code is QWERTZ.": "QWERTZ",
    "Ihr Bestätigungscode lautet 482913.": "482913",
    "您的验证码是482913，5分钟内有效。": "482913",  # noqa: RUF001
    "Your code is 482913\n\n@shop.test #482913": "482913",
    "Your code is 482913 valid for 1800 seconds": "482913",
    "Hi ada1985@x.test, your PIN:482913": "482913",
    "Sign-in attempt from Chrome 131 on Windows11 at 10.20.30.40\nCode\n482913": "482913",
    "<style>p{color:#333333}</style><p>Your code</p><td><b>482</b><b>913</b></td>": "482913",
    "<p>Enter this code:</p><table><tr><td>4<td>8<td>2<td>9<td>1<td>3</table>": "482913",
    "Your order 482913 has shipped. Call 5550104477.": "",
    "Use promo code SAVE20 before 2031.": "",
    "Your ZIP code is 94107, we think.": "",
    "Never share your code. Questions? Call us at 555 0104. Copyright 2031": "",
    "Your code will come soon. Shop Inc, since 1999.": "",
    "Verify at https://shop.test/v/482913?code=771234 today": "",
}


@pytest.mark.parametrize("text", CODES)
def test_the_code_is_told_from_other_numbers(text):
    assert find(text).code == CODES[text]


LINK = "https://shop.test/s/Zk81jdU2mQ?a=1&b=2"
LINKS = {
    LINK: [LINK],
    f"Sign in here: {LINK}. Help: https://shop.test/help": [LINK],
    f"Click to log in:\n<{LINK}>\nWasn't you? https://shop.test/auth/Xy12345678": [LINK],
    f'<a href="https://shop.test/login">Shop</a><p><a href="{LINK.replace("&", "&amp;")}">'
    'Log in</a><p><a href="https://shop.test/u/A1b2c3d4e5">Unsubscribe</a>': [LINK],
    f"Track your parcel at {LINK}": [],
}


@pytest.mark.parametrize("text", LINKS)
def test_the_sign_in_link_is_told_from_other_links(text):
    assert find(text).links == LINKS[text]
