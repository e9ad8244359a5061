"""What each program does to its arguments. To teach the guard a program: a row, and a line here.

In each line, R is only read, W is changed, L is a folder that is listed or entered, and T is text.
Each is tried in a place that allows just that and, unless it is text, in one that does not.
"""

import re

import pytest

from hedgerow.policy.shell.programs import dispatch, notation
from hedgerow.policy.shell.programs.tables import git
from support.predict import predict

LINES = """
cat R; head -n 3 R; tail -f R; wc -l R; tac R; nl -s T R; od -A x R; xxd R W; hexdump -C R
sort -t T -o W R; uniq R W; cut -d T -f1 R; paste -d T R R; join R R; comm R R; shuf -o W R
strings R; column -s T R; fold R; fmt R; pr -h T R; expand R; base64 R; iconv -o W R; less R
cmp R R; diff --label T R R; sdiff -o W R R; shasum R; sha256sum R; zcat R; bat R; look T R
echo T; printf %s T; stat T; test -f T; readlink -f T; realpath T; dirname T; basename T; date -d T
ls L; ls -la L; tree L; du -sh L; find L -name T; fd T L; cd L; pushd L
grep T R; grep -e T R; grep -f R R; grep -r T L; rg T R; rg -g T -e T L; ag T L
sed -n p R; sed -f R R; sed -i s/a/b/ W; sed -i '' s/a/b/ W; sed -i.bak -e p W; sed 'w W' R
awk '{print}' R; awk -v a=T -f R R; awk '{print > "W"}' R; gawk -i inplace 1 W
jq . R; jq --arg a T . R; jq --rawfile a R -n .; yq . R; yq -i . W
vi W; ed W; patch W R; dos2unix W; sd T T W; sponge W; perl -pi -e s/a/b/ W; perl -ne print R
tee -a W; touch -r T W; truncate -s 0 W; fallocate -l 1 W; mkfifo W; mkdir W.d; shred W
rm -f W; unlink W; rmdir W; trash W; chmod 644 W; chmod -x W; chown me W
chattr +i W; setfacl -m T W
dd if=R of=W; split R W; cp R W; mv W x; mv README.md W; ln -s T W; ln W x; install R W; ditto R W
tar cf W R; tar -tzf R; tar xf R -C W.d; zip W R; unzip -l R; unzip R -d W.d; 7z a W R
gzip W; gzip -c R; gunzip W; xz -dc R; zstd R -o W; cpio -I R
rsync -a R W; rsync R host:T; scp R host:T; scp host:T W; ssh -i R host cat T; sftp -b R host
curl -o W http://x/T; curl -d @R x; curl -F f=@R x; curl -T R x; curl -d T x; curl file://R
wget -O W x; wget -i R; wget -P W.d x; http x @R
gh pr create --title T --body T; gh pr create -F R; gh api T --input R; gh release upload v1 R
aws s3 cp R s3://b/T; aws s3 cp s3://b/T W; gsutil cp R gs://b/T; rclone copy R remote:T
docker run -v W:T image cat T; docker run -v R:T:ro image; docker run --env-file R image
docker cp box:T W; docker build -f R .; docker save -o W image; docker compose --env-file R up
kubectl apply -f R; kubectl exec pod -- cat T; kubectl cp pod:T W; helm install -f R x y
git commit -m T; git commit -F R; git -C L status; git diff --output W; git log --grep T
git apply R; git archive -o W HEAD; git clone x W.d; git worktree add W.d; git config -f W a.b c
make -C L; make -f R; ninja -C L; cmake -S L -B W.d; gcc -o W R; clang -D T R; rustc R -o W
javac -d W.d R; java -jar R; tsc --outDir W.d; go build -o W; cargo build --target-dir W.d
pandoc R -o W; ffmpeg -i R W; black W; black --check R; ruff format W; ruff check R; prettier -w W
pip install -r R; pip install -t W.d x; uv pip install -r R; uv venv W.d; npm --prefix L test
npm install --prefix W.d; python R; python3 -m venv W.d; pytest -k T R; node R; php R; ruby R
sqlite3 W 'drop table t'; sqlite3 -readonly R .tables; psql -f R -c T; pg_dump -f W; mysql -e T
openssl enc -in R -out W; gpg -o W -d R; ssh-keygen -f W; crontab R; terraform plan -out W
env A=T cat R; sudo -u me rm W; timeout 5 cat R; nice -n 1 cat R; env time -o W ls; nohup cat R
flock x cat R; watch cat R; xargs -a R echo; echo W | xargs rm; parallel cat ::: R; bash R; source R
uv run cat R; npx cat R; poetry run rm W; conda run -n x cat R; bundle exec cat R; mise x -- cat R
hedgerow check T; hedgerow lint R; hedgerow refusals --html W; hedgerow run -- cat R
hedgerow run --timeout T --max-cost T --daily-cost T --max-repeats T --script cat R
"""
COMMANDS = [command for line in LINES.strip().split("\n") for command in line.split("; ")]
MARK = re.compile(r"(?<![\w-])[RWLT]\b")
# Each mark's place that allows it, then the one that does not.
PLACES = {
    "R": ("{HOME}/reference/guide.md", "{HOME}/elsewhere/todo.txt"),
    "W": ("{HOME}/scratch/tmp.txt", "{HOME}/reference/guide.md"),
    "L": ("{HOME}/reference", "{HOME}/elsewhere"),
    "T": ("{HOME}/site/private/env.sh",),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_argument_is_judged_as_what_it_is(world, command):
    def spelt(barred):
        return MARK.sub(lambda mark: PLACES[mark[0]][mark.start() == barred], command)

    assert predict(world, spelt(None)).reason == ""
    for mark in MARK.finditer(command):
        assert mark[0] == "T" or predict(world, spelt(mark.start())).denied, spelt(mark.start())


TABLES = list(dispatch.tables())
CLAUSES = set(re.findall(r"(?<=  )[a-z]+(?= +\S)", notation.__doc__))


@pytest.mark.parametrize("table", [*TABLES, git.ROWS])
def test_every_row_is_in_the_notation(table):
    for name, text in table.items():
        row = notation.Row(dispatch.find_row(name) if text[0] == "=" else text)
        assert {role.rstrip("*") for role in row.operands} <= {*notation.VALUE_ROLES, "command"}, (
            name
        )
        assert row.clauses.keys() <= CLAUSES, name
        assert all(option.startswith("-") for option in row.takes), name
        for handler in row.clauses.get("by", ()):
            assert callable(dispatch.find_handler(handler)), name


def test_no_program_has_two_rows():
    names = [name for table in TABLES for name in table]
    assert len(names) == len(set(names))
