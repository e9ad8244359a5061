"""Builtins are loaded on demand, so their names are written twice. The two must agree."""

import pytest

from hedgerow.policy.shell import simple_command
from hedgerow.policy.shell.builtins import cd, control, variables


@pytest.mark.parametrize(
    ("names", "module"),
    [
        (simple_command._IN_CD, cd),
        (simple_command._IN_VARIABLES, variables),
        (simple_command._IN_CONTROL, control),
    ],
)
def test_each_builtin_is_looked_for_in_the_module_that_has_it(names, module):
    assert set(names) == set(module.BUILTINS)
