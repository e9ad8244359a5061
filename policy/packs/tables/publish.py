"""The `publish` pack: a version can never be used twice, and others install it at once."""

from __future__ import annotations

from ...fs.paths import is_known
from ..programs import word_set
from ..rule import PackRule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..command import CommandLine

SUMMARY = "publishing to a package registry, or removing from one"

# With one of these in the command, `publish` is the name of a script, a package or a test.
_NOT_A_NAME = "!run|run-script|exec|dlx|help|view|info|search|test|add|install|i|remove"
_NPM_DRY = "!$npm_config_dry_run=true|$NPM_CONFIG_DRY_RUN=true"
_GRADLE = "gradle|gradlew|gradlew.bat"
_MAVEN = "mvn|mvnw|mvnd"
_TARGET_OPTIONS = (
    "--registry --repository --repository-url -r --repo --publish-url --index --host --source -s"
    " -Source -source -src"
)
_TARGET_VARIABLES = (
    "npm_config_registry NPM_CONFIG_REGISTRY TWINE_REPOSITORY TWINE_REPOSITORY_URL UV_PUBLISH_URL"
    " FLIT_INDEX_URL"
)
_TRIAL_HOSTS = ("localhost", "127.0.0.1", "0.0.0.0", "test.pypi.org", "apiint.nugettest.org")
_TRIAL_NAMES = ("testpypi", "test-pypi", "pypitest", "test", "local")
_GRADLE_UPLOADS = word_set(
    "publish publishplugins uploadarchives artifactorypublish bintrayupload jreleaserdeploy"
    " jreleaserfullrelease"
)

VALUES = {
    **dict.fromkeys(("npm", "pnpm", "yarn"), "--registry --tag --access --otp"),
    "pnpm": "--registry --tag --access --otp -F --filter",
    "cargo": "-p --package --registry -Z --config --color",
    **dict.fromkeys(_MAVEN.split("|"), "-pl --projects -P -f --file -s --settings -rf"),
    **dict.fromkeys(_GRADLE.split("|"), "-x --exclude-task -p --project-dir --task --tests -P -D"),
}


def _is_for_real(command: CommandLine) -> bool:
    """Whether the target is other than a registry for trials: TestPyPI, loopback or a folder."""
    targets = [value for option, value in command.options if option in _TARGET_OPTIONS.split()]
    targets = [*filter(None, targets)] or command.values(*_TARGET_OPTIONS.split())
    targets = targets or [command.variables.get(name, "") for name in _TARGET_VARIABLES.split()]
    return not any(map(_is_a_trial, filter(is_known, targets)))


def _is_a_trial(target: str) -> bool:
    host = target.partition("://")[2].partition("/")[0].partition(":")[0]
    is_folder = target.startswith(("./", "../", "/", "file:"))
    return host in _TRIAL_HOSTS or target.lower() in _TRIAL_NAMES or is_folder


def _gradle_uploads(command: CommandLine) -> bool:
    """Gradle names a task for each target, as in `publishAllPublicationsToCentralRepository`."""
    for word in command.operands:
        task = word.rpartition(":")[2].lower()
        is_upload = task.startswith(("publishto", "publishand", "closeandrelease"))
        is_upload |= task.startswith("publish") and task.endswith(("repository", "portal"))
        if task in _GRADLE_UPLOADS or (is_upload and "local" not in task):
            return True
    return False


def _maven_uploads(command: CommandLine) -> bool:
    for word in command.words:
        name, _, value = word.partition("=")
        if name in ("-DdryRun", "-Dmaven.deploy.skip", "-DskipPublishing") and value != "false":
            return False
        if name in ("-DaltDeploymentRepository", "-Durl") and _is_a_trial(value.split("::")[-1]):
            return False
    return True


_ADVICE = "and leave publishing to a person or to the release workflow."

RULES = (
    PackRule(
        "npm",
        f"npm|pnpm|yarn|bun publish|pub|publis|publi|publ {_NOT_A_NAME} {_NPM_DRY}",
        "pnpm recursive|multi|m publish",
        f"yarn npm publish {_NOT_A_NAME} !-n",
        f"yarn workspace|workspaces ... publish {_NOT_A_NAME}",
        f"lerna|changeset|changesets|rush|beachball|jsr|deno publish {_NOT_A_NAME}",
        "nx release publish !-d",
        "nx release !version|changelog|plan|plan:check !-d|--skip-publish",
        "semantic-release !-d|--noop|--version !version|changelog|generate-config",
        "release-it !-d|--no-npm|--no-npm.publish|--release-version|--changelog|-v",
        "np !--preview|--no-publish|--release-draft-only",
        "auto shipit !-d",
        when=_is_for_real,
        reason="publishes a version that can never be used again",
        instead=f"Check the package with `npm pack` or `npm publish --dry-run`, {_ADVICE}",
    ),
    PackRule(
        "pypi",
        "twine upload",
        f"uv|poetry|pdm|hatch|flit|rye|maturin publish {_NOT_A_NAME}",
        "maturin|anaconda upload",
        "setup.py ... upload",
        when=_is_for_real,
        reason="publishes a version that can never be used again",
        instead=f"Build it and run `twine check`, or upload to TestPyPI, {_ADVICE}",
    ),
    PackRule(
        "crates",
        f"cargo publish {_NOT_A_NAME} !-n !build|check|bench|new",
        f"cargo +* publish {_NOT_A_NAME} !-n",
        "cargo ... workspaces|ws publish",
        "cargo ... release|smart-release -x|--execute !--no-publish"
        " !version|commit|tag|replace|hook",
        "release-plz release",
        "wasm-pack publish",
        when=_is_for_real,
        reason="publishes a version that can never be deleted",
        instead=f"Check it with `cargo package` or `cargo publish --dry-run`, {_ADVICE}",
    ),
    PackRule(
        "rubygems",
        "gem push|release",
        "gem bump -r|--release",
        "rake ... release|release[*|release:rubygem_push !-n|-T|-D|-W|--tasks !$gem_push=no",
        when=_is_for_real,
        reason="publishes a version that can never be used again",
        instead=f"Check it with `gem build`, {_ADVICE}",
    ),
    PackRule(
        "nuget",
        "dotnet nuget|paket push",
        "nuget|nuget.exe|paket|choco push",
        "mono *nuget.exe push",
        when=_is_for_real,
        reason="publishes a version that can never be deleted",
        instead=f"Check it with `dotnet pack`, or push to a local folder, {_ADVICE}",
    ),
    PackRule(
        "maven",
        f"{_MAVEN} ... deploy|deploy:deploy*|*:deploy-file|release:perform|nexus-staging:deploy*"
        "|nexus-staging:release|central-publishing:publish|gpg:sign-and-deploy-file",
        "sbt ... publish|+publish|publishSigned|+publishSigned|ci-release|sonaRelease"
        "|sonatypeRelease|sonatypeBundleRelease",
        "mill ... *.publish|*/publishAll",
        "lein deploy|release",
        "jreleaser deploy|full-release",
        when=_maven_uploads,
        reason="uploads a release that can never be changed",
        instead=f"Use `mvn verify` or `mvn install`, which stay on this machine, {_ADVICE}",
    ),
    PackRule(
        "gradle",
        f"{_GRADLE} !-m !help|tasks",
        when=_gradle_uploads,
        reason="uploads a release that can never be changed",
        instead=f"Use `publishToMavenLocal`, which stays on this machine, {_ADVICE}",
    ),
    PackRule(
        "other-registry",
        "mix hex.publish",
        "rebar3 hex publish",
        "gleam|elm|vsce|ovsx publish",
        "dart|flutter pub publish !-n",
        "pod trunk push",
        "cabal upload --publish",
        "stack upload !--candidate",
        "luarocks|conan upload",
        "swift package-registry publish",
        "goreleaser release !--snapshot|--skip-publish|--skip=*publish*",
        "ansible-galaxy collection publish",
        when=_is_for_real,
        reason="publishes a version that others can install at once",
        instead=f"Build the package, or use the tool's dry run, {_ADVICE}",
    ),
    PackRule(
        "remove",
        f"npm|pnpm unpublish {_NOT_A_NAME} {_NPM_DRY}",
        f"cargo yank !--undo {_NOT_A_NAME}",
        "cargo +* yank !--undo",
        "gem yank",
        "dotnet nuget delete",
        "nuget|nuget.exe delete",
        "pod trunk delete",
        "vsce unpublish",
        when=_is_for_real,
        reason="takes a version from everyone who depends on it",
        instead="Prepare a fixed version, and ask a person whether to deprecate this one.",
    ),
)
