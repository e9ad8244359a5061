"""A launcher hides nothing: its command is judged by its paths and by `refuse` rules."""

import pytest

from support.predict import predict

LINES = """
npx @; npx -y @; npm exec -- @; pnpm exec @; pnpm dlx @; pnpm --filter web exec @; pnpm @; yarn @
pnpm -r exec -- @; pnpm -w @; pnpm -F web @; pnpm exec -c '@'; yarn run @; yarn dlx @; yarn exec '@'
yarn workspace web @; yarn workspaces foreach -A exec @; bun x @; bunx --bun @; bun run @; bun @
corepack pnpm @; lerna exec -- @; volta run --node 20 @; fnm exec --using 20 @; nvm exec 20 @
cross-env A=1 @; concurrently -n a,b ls '@'; nodemon --exec '@'; uv run @; uvx @; poetry run @
pipenv run @; pdm run @; rye run @; hatch run test:@; hatch -e test run @; pixi run -e dev @
conda run -n x @; micromamba run -n x @; tox exec -e py -- @; pyenv exec @; bundle exec @
rbenv exec @; asdf exec @; rvm 3.3 do @; composer exec @; rustup run stable @; stack exec -- @
mise x node@20 -- @; direnv exec . @; devbox run -- @; flox activate -- @; nix develop -c @
nix develop .#ci --command @; nix shell nixpkgs#a -c @; nix-shell -p a --run '@'; pkgx +node @
dotenv -- @; dotenv run -- @; dotenv -c test -- @; dotenvx run -- @; env-cmd @; railway run @
railway run -e production @; doppler run -- @; doppler run -p a -c b --command '@'; op run -- @
infisical run --env=dev -- @; aws-vault exec prod -- @; aws-vault exec prod -d 1h -- @
chamber exec a b -- @; sops exec-env README.md '@'; bws run -- '@'; foreman run @; envchain a @
rtk @; rtk proxy @; rtk err @; watchexec -e py -- @; entr -s '@'; hyperfine -w 3 '@'; valgrind -q @
perf stat -r 3 @; gdb --args @; sshpass -p x @; gosu me @; script -q /dev/null -c '@'
ssh -o 'ProxyCommand=@' host; ssh host -o 'proxycommand @'; scp -oProxyCommand='@' a host:
deno run -A npm:@; setarch -R @; setarch x86_64 -R @; ssh-agent @; man -P '@' ls; gtime -v @
never-heard-of-it run --flag -- @; ./with-env.sh -- A=1 @; one -- two -- @
"""
LAUNCHERS = [each for line in LINES.strip().split("\n") for each in line.split("; ")]


def launched(launcher, command):
    return command.join(launcher.rsplit("@", 1))


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_the_paths_of_the_command_are_judged(world, launcher):
    assert predict(world, launched(launcher, "rimraf vendor/lib")).denied
    assert predict(world, launched(launcher, "rimraf build/out.txt")).reason == ""


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_refuse_rule_sees_the_command(world, launcher):
    refuse = [{"command": "prisma migrate reset *"}]
    assert predict(world, launched(launcher, "prisma migrate reset -f"), refuse=refuse).denied
    assert not predict(world, launched(launcher, "prisma migrate dev"), refuse=refuse).denied


@pytest.mark.parametrize(
    "command",
    [
        'bd create -- "rm vendor/LICENSE later"',
        "bd create rm vendor/LICENSE later",
        "pnpm rm vendor",
        "yarn link vendor/lib",
        "npm run cli -- rm vendor/LICENSE",
        "cargo run -- rm vendor/LICENSE",
        "lxc exec box -- rm vendor/LICENSE",
        "ssh host rm -o vendor/LICENSE",
    ],
)
def test_words_that_are_not_run_here_pass(world, command):
    assert predict(world, command).reason == ""
