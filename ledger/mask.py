"""Make text fit to store: secrets masked, length bounded.

Invariants: secrets are found before the text is cut, so a cut never exposes part of one. And a
mask is meant for one value: it stops at a substitution and at the shell's separators.

This runs on every call, and importing `re` would double the cost of the calls that needed it. So
each finder starts from a substring search, which ordinary text fails at once.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Spans = Iterator[tuple[int, int]]

MASK = "[masked]"

# How far past the cut to look for the end of a secret that starts before it.
_LOOKAHEAD = 2048
_LONGEST_COMPARED = 4096
_LONGEST_VARIABLE = 128

_ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
_NAME = _ALPHANUMERIC + "_-"
_TOKEN = _NAME + "."
_WORD_ENDS = " \t\r\n;&|<>()'\"`"

# Issuers mark their tokens so that scanners can find them.
_TOKEN_PREFIXES = (
    *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "npm_", "pypi-", "hf_"),
    *("sk-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "xoxb-", "xoxp-", "xoxa-", "xapp-"),
    *("AKIA", "ASIA", "AIza", "ya29.", "SG.", "hvs.", "dop_v1_", "shpat_", "dckr_pat_", "eyJ"),
)
_SHORTEST_TOKEN = 20

# Every secret's name holds one of these.
_STEMS = ("pass", "pwd", "secret", "token", "key", "auth", "cred", "cookie", "sig", "webhook")
# Endings that make a name a secret's (PGPASSWORD), and last words that do (DB_PASS, not BYPASS).
_ENDINGS = ("password", "passwd", "passphrase", "secret", "token", "apikey", "sshpass")
_LAST_WORDS = (
    *("pass", "pwd", "key", "auth", "authorization", "cookie", "credential", "credentials"),
    *("creds", "sig", "signature", "secrets", "webhook"),
)
# In capitals these mark a secret anywhere in a name (SECRET_KEY_BASE), unless it names a place.
_ANY_WORDS = ("PASSWORD", "SECRET", "TOKEN", "KEY", "WEBHOOK")
_PLACES = ("FILE", "PATH", "DIR", "NAME", "ID")
# Before a colon these are the start of a sentence as often as not: "auth: fix the redirect".
_PROSE = ("auth", "key", "pass", "pwd", "sig", "signature", "credentials", "secrets", "webhook")
_SCHEMES = ("bearer ", "basic ", "token ")

# A program, and what comes just before the password on its command line.
_PASSWORD_OPTIONS = (
    ("mysql", " -p"),
    ("mariadb", " -p"),
    ("sshpass", " -p"),
    ("sshpass", " -p "),
    (" login", " -p "),
    ("mongo", " -p "),
    ("redis-cli", " -a "),
    ("zip ", " -P "),
    ("openssl", " pass:"),
)
_USER_OPTIONS = (" -u", " -u ", " --user ", " --user=", " --proxy-user ")


def mask(text: str, limit: int) -> str:
    """Return the first `limit` characters of `text`, with MASK in place of each secret."""
    window = text[: limit + _LOOKAHEAD]
    # Lower-casing some letters changes their length, and with it every position after them.
    lower = window.encode("ascii", "replace").decode().lower()
    spans = [
        *_tokens(window),
        *_url_passwords(window),
        *_named_values(window, lower),
        *_bearers(window, lower),
        *_option_values(window),
        *_private_keys(window),
        *_inherited(window),
    ]
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start < min(end, limit):
            if start > done or not parts:
                parts += (window[done:start], MASK)
            done = max(done, end)
    return "".join(parts) + window[done:limit]


def unexpand(path: str, command: str) -> str:
    """Put `$NAME` back wherever `path` holds the value of a variable that `command` names."""
    for use in dict.fromkeys(part[:_LONGEST_VARIABLE] for part in command.split("$")[1:]):
        braced = use.startswith("{")
        start = 1 if braced else 0
        end = _run_end(use, start, _ALPHANUMERIC + "_")
        name = use[start:end]
        value = os.environ.get(name, "").rstrip("/") if name else ""
        # Every entry's `cwd` shows as much as these two do.
        if name in ("HOME", "PWD") or (name and f"${name}" in path):
            continue
        if value and value in path:
            path = path.replace(value, f"${name}")
        elif braced and (value or use.startswith("{!")) and not use.startswith("}", end):
            return MASK  # ${NAME:2} and its kin leave a part of the value that we cannot find
    return path


def hidden_words(command: str) -> set[str]:
    """Return, in lower case, the words masked in a command and the values of secret variables."""
    typed = set(command[:_LONGEST_COMPARED].lower().split())
    hidden = typed - set(mask(command, _LONGEST_COMPARED).lower().split())
    if "$" in command:
        named = (name for name in os.environ if name in command and _is_secret_name(name))
        hidden.update(os.environ[name].lower() for name in named)
    return hidden


def _is_secret_name(name: str) -> bool:
    words = name.replace("-", "_").strip("_").rstrip("0123456789_").split("_")
    last = words[-1]
    return (
        last.lower().endswith(_ENDINGS)
        or (last.lower() in _LAST_WORDS and name != "PWD")
        or last.endswith("Key")
        or (last not in _PLACES and any(word in _ANY_WORDS for word in words))
    )


def _each(text: str, needle: str) -> Iterator[int]:
    at = text.find(needle)
    while at >= 0:
        yield at
        at = text.find(needle, at + len(needle))


def _run_end(text: str, start: int, characters: str) -> int:
    return len(text) - len(text[start:].lstrip(characters))


def _first_of(text: str, start: int, characters: str) -> int:
    found = (text.find(character, start) for character in characters)
    return min((at for at in found if at >= 0), default=len(text))


def _open_quote(text: str, at: int) -> str:
    """Return the quote that is open at `at`, judging by its line alone."""
    quote, escaped = "", False
    for character in text[text.rfind("\n", 0, at) + 1 : at]:
        if escaped or (character == "\\" and quote != "'"):
            escaped = not escaped
        elif character == quote:
            quote = ""
        elif not quote and character in "'\"":
            quote = character
    return quote


def _value(text: str, start: int, ends: str = _WORD_ENDS) -> tuple[int, int]:
    """Return the span of the value at `start`, inside its quotes if it has any."""
    escapable = " ;&|<>()" + ('"' if text.startswith('"', start) else "")
    if text.startswith(('\\"', "$'"), start):
        start += 1
    quote = text[start : start + 1]
    if quote in ("'", '"'):
        # In `grep "token=" a; rm "b"` the quote closes a string, and what follows is no value.
        closes = _open_quote(text, start) == quote and text[start - 1] != "\\"
        start += 1
        ends = _WORD_ENDS if closes else quote + "\n" + ("`" if quote == '"' else "")
    end = _first_of(text, start, ends)
    while text[end - 1 : end] == "\\" and text[end : end + 1] in tuple(escapable):
        end = _first_of(text, end + 1, ends)
    value = text[start:end]
    if quote != "'":
        name = value[1:].strip("{}\\")
        if value.startswith("$") and name.isidentifier():
            return start, start  # a variable's name tells the reader more, and is no secret
        if (substitution := text.find("$(", start, end + 1)) >= 0:
            return start, substitution
    return start, end - 1 if value.endswith("\\") else end


def _tokens(text: str) -> Spans:
    for prefix in _TOKEN_PREFIXES:
        if prefix in text:
            for at in _each(text, prefix):
                if at == 0 or text[at - 1] not in _ALPHANUMERIC:
                    end = _run_end(text, at, _TOKEN)
                    # Small letters alone make a name, such as npm_config_registry.
                    plain = not text[at + len(prefix) : end].strip(_ALPHANUMERIC[:26] + "_-.")
                    words = text.count("_", at, end) + text.count("-", at, end) > 1
                    if end - at >= _SHORTEST_TOKEN and not (plain and words):
                        yield at, end
    for at in _each(text, "hooks.slack.com/services/"):
        yield _value(text, at + len("hooks.slack.com/services/"))


def _url_passwords(text: str) -> Spans:
    if "@" not in text:
        return
    for at in _each(text, "://"):
        start = at + 3
        url = text[start : _first_of(text, start, " \t\r\n'\"`")].partition("://")[0]
        if "@" in url and not _open_quote(text, at):
            url = url[: _first_of(url, 0, _WORD_ENDS)]
        user, colon, rest = url.partition(":")
        if colon and "/" not in user and "@" in rest and not rest.partition("/")[0].isdigit():
            # A password may hold "@" and "/", and so may a path. A host is likely to hold a dot.
            dot = rest.find(".", rest.index("@"))
            host_end = _first_of(rest, max(dot, rest.index("@")), "/")
            password = rest[: rest.rindex("@", 0, host_end)]
            start += len(user) + 1
            if not (password[:1] == "$" and password[1:].strip("{}").isidentifier()):
                yield start, start + len(password.partition("$(")[0])
        elif "@" in url:
            user = url.partition("@")[0]
            if len(user) >= _SHORTEST_TOKEN and not user.strip(_TOKEN) and "/" not in user:
                yield start, start + len(user)


def _named_values(text: str, lower: str) -> Spans:
    """Yield the value that is given to each secret's name."""
    for start, end in _secret_names(text, lower):
        if span := _value_of_name(text, lower, start, end):
            yield span


def _secret_names(text: str, lower: str) -> Spans:
    """Yield each name that is a secret's, unless it is the use of a variable: `$TOKEN`."""
    stems = sorted(at for stem in _STEMS if stem in lower for at in _each(lower, stem))
    end = 0
    for at in stems:
        if at < end:
            continue  # a second stem in the same name
        start, end = len(text[:at].rstrip(_NAME)), _run_end(text, at, _NAME)
        if _is_secret_name(text[start:end]) and text[start - 1 : start] != "$":
            yield start, end


def _value_of_name(text: str, lower: str, start: int, end: int) -> tuple[int, int] | None:
    """Return the span of the value for the name at `text[start:end]`, if one follows it."""
    name = text[start:end]
    after_quotes = _run_end(text, end, "\\'\"]")
    sign = _run_end(text, after_quotes, " ")
    sign_is_apart = sign > end
    after_sign = _run_end(text, sign + 1, " ")
    if text.startswith(("==", "::", "://"), sign):
        return None

    if text.startswith("=", sign):  # NAME=value, name = value
        # Python's sorted(key=...) is far more common than a key by that bare name.
        if name == "key" and text[start - 1 : start] not in ("?", "&"):
            return None
        return _value(text, after_sign if sign_is_apart else sign + 1)

    if text.startswith(":", sign):  # Header: value, "name": "value"
        if name.lower().endswith(("authorization", "cookie")):
            return _header_value(text, lower, after_sign)
        if name.lower() in _PROSE and not sign_is_apart:
            return None
        return _value(text, after_sign)

    if text.startswith(" ", end) and not text.startswith("-", sign):  # --name value, set name value
        is_option = name.startswith("-") and not name.startswith("--no-")
        is_setting = "_" in name and " set " in text[max(0, start - 40) : start]
        if is_option or is_setting:
            return _value(text, _run_end(text, end, " "))
    return None


def _header_value(text: str, lower: str, start: int) -> tuple[int, int]:
    """Return the span of a header's value. It may hold spaces, so it runs to a closing quote."""
    quote = _open_quote(text, start)
    if lower.startswith(_SCHEMES, start):
        return _value(text, _run_end(text, lower.index(" ", start), " "))
    unquoted = ";&|\n`" if text[start - 1] == " " else _WORD_ENDS
    return _value(text, start, quote + "\n`" if quote else unquoted)


def _bearers(text: str, lower: str) -> Spans:
    for at in _each(lower, "bearer "):
        start, end = _value(text, at + len("bearer "))
        if end - start >= _SHORTEST_TOKEN or any(map(str.isdigit, text[start:end])):
            yield start, end


def _option_values(text: str) -> Spans:
    for program, option in _PASSWORD_OPTIONS:
        if program in text:
            for at in _after(text, program, option):
                yield _value(text, at)
    if "curl" not in text:
        return
    for option in _USER_OPTIONS:
        for at in _after(text, "curl", option):
            start, end = _value(text, at)
            if (colon := text.find(":", start, end)) >= 0 and text[colon + 1 : colon + 2] != "$":
                yield colon + 1, max(end, _value(text, colon + 1)[1])


def _after(text: str, program: str, option: str) -> Iterator[int]:
    """Yield the end of each `option` that follows `program` with no new command between."""
    for at in _each(text, option):
        start = text.rfind(program, 0, at + 1)
        between = text[start:at].replace("\\\n", "")
        if start >= 0 and not any(mark in between for mark in ("\n", "; ", "&&", "| ")):
            yield at + len(option)


def _private_keys(text: str) -> Spans:
    for at in _each(text, "PRIVATE KEY-----"):
        if "-----BEGIN " in text[max(0, at - 24) : at]:
            start = end = at + len("PRIVATE KEY-----")
            while True:
                line = _run_end(text, end, " \t\r\n")
                line_end = _run_end(text, line, _ALPHANUMERIC + "+/=\\")
                is_last = text[line_end:].lstrip().startswith("-----END")
                if line_end - line < (1 if is_last else _SHORTEST_TOKEN):
                    break
                end = line_end
            yield start, end


def _inherited(text: str) -> Spans:
    """Yield the value of each secret in our own environment, wherever it was pasted."""
    for name, value in os.environ.items():
        if len(value) >= 8 and value in text and _is_secret_name(name) and value[0] != "/":
            for at in _each(text, value):
                yield at, at + len(value)
