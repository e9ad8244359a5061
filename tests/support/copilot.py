"""Drive a real Copilot CLI, headless and offline, against the scripted model of `host.py`.

It is isolated as Claude Code is there. Steps use Copilot's own tools, such as `view` and `bash`.
"""

import tempfile

from support import host

PACKAGE, VERSION = "@github/copilot", "1.0.102"
# These trust the project's hooks and lift the client's own limits, so that only a hook refuses.
UNATTENDED = ["--trust-folder", "--allow-all-tools", "--allow-all-paths"]


def run(project, steps, home, *, model="mock", subagents=None):
    """Run one session in `project`, and return what `host.run` does."""
    package = host.cached_package(PACKAGE, VERSION, f"copilot-{VERSION}")
    program = min(map(str, package.parent.glob("copilot-linux-*/copilot")), key=len)
    with tempfile.TemporaryDirectory(prefix="copilot-run-") as temp:
        spec = {
            "argv": [program, "-p", "Run the script.", "--output-format", "json", *UNATTENDED],
            "cwd": str(project),
            "lanes": {**(subagents or {}), "": steps},
            "url_variable": "COPILOT_PROVIDER_BASE_URL",
            "user": None,
            "sidecar": None,
            "timeout": 120,
            "env": {
                "PATH": host.SYSTEM_PATH,
                "LANG": "C.UTF-8",
                "SHELL": "/bin/bash",
                "HOME": str(home),
                "TMPDIR": temp,
                "COPILOT_OFFLINE": "true",
                "COPILOT_AUTO_UPDATE": "false",
                "COPILOT_MODEL": model,
                "COPILOT_PROVIDER_TYPE": "anthropic",
                "COPILOT_PROVIDER_API_KEY": "dummy",
            },
        }
        return host.run_isolated(spec)
