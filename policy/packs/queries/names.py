"""Tell a test database by its name. Test suites remake these on every run, so nothing is lost."""

from __future__ import annotations

_TEST_WORDS = frozenset(("test", "tests", "testing", "testdb", "unittest", "pytest", "e2e"))


def names_a_test(name: str) -> bool:
    """Whether a name has a word such as `test` in it: `shop_test2` has, and `latest` has not."""
    words = "".join(char if char.isalnum() else " " for char in name.lower()).split()
    if any(word.startswith("prod") or word == "live" for word in words):
        return False
    return any(word.rstrip("0123456789") in _TEST_WORDS for word in words)


def is_throwaway(database: str) -> bool:
    """Whether a database's name or URL is that of a test database, or of an SQLite file."""
    if database.startswith(("sqlite", "file:")):
        return True
    if "dbname=" in database:
        return names_a_test(database.partition("dbname=")[2].partition(" ")[0].partition("&")[0])
    if "://" in database:
        path = database.partition("://")[2].partition("?")[0].rpartition("@")[2]
        return names_a_test(path.partition("/")[2])
    return "=" not in database and names_a_test(database.rpartition("/")[2])
