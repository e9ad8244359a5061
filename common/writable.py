"""The folders that an agent may write, so that we never run a program from one.

Loading a policy adds to them. They are kept for the whole process, as git is run from many places
that know nothing of scopes.
"""

WRITABLE_FOLDERS: set[str] = {"/tmp", "/private/tmp"}
