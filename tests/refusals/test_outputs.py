import csv
import io
import json
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from hedgerow.refusals.read.sources import ReportError
from hedgerow.refusals.render import formats
from hedgerow.refusals.render.terminal import Terminal
from support.outputs import call, lines, result

MARKUP = "</pre><script>alert(1)</script> ``` [a](b) [bold]x[/] {{7*7}}"
TOKEN = "ghp_" + "a1B2" * 9


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(dict(attrs))

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def texts(desk, capsys, monkeypatch):
    """Every output of a report on runs whose text is awkward everywhere."""
    monkeypatch.setenv("COLUMNS", "300")
    monkeypatch.setenv("DEPLOY_PASSWORD", "inherited-value")
    refused = [
        *(
            f"gzip '{MARKUP}'",
            "echo \x1b[2J\u202e",
            "=HYPERLINK(1);=2",
            "cat ~/elsewhere/$DEPLOY_PASSWORD",
        ),
        *(
            f"gh auth {TOKEN}",
            TOKEN,
            f"cat ~/elsewhere/{TOKEN}/a",
            "curl https://me:hunter22@a.example",
        ),
        *(call({"api_key": "hunter22"}, "mcp__a__<img>"), call({"content": "hunter22"}, "Write")),
    ]
    for place, each in enumerate(refused):
        desk.save(f"=<img>|\x1b/{place}.json", result(each))
    desk.save("<img src=x>`\udcff.json", "")
    report = desk.report(habits=20, listed=True, splits=["2026-01-01"])
    Terminal().show(report)
    formats.write_page(report, page := desk.folder / "page.html")
    found = {"terminal": capsys.readouterr().out, "html": page.read_text()}
    found |= {"json": formats.as_json(report).decode(), "markdown": formats.as_markdown(report)}
    found["refusals.csv"], report.refused = formats.as_csv(report), None
    return found | {"runs.csv": formats.as_csv(report)}


def test_no_output_holds_a_secret_or_a_control_character(texts):
    for name, text in texts.items():
        assert not [s for s in (TOKEN, "hunter22", "inherited-value", "\x1b") if s in text], name
        assert "[masked]" in text and (name == "json" or "\u202e" not in text), name


def test_commands_stay_text(texts):
    markdown = MarkdownIt("commonmark").enable("table").render(texts["markdown"])
    for page in map(Page, (texts["html"], markdown)):
        assert MARKUP in page.text and "table" in page.tags
        assert not page.tags & {"script", "img", "a", "link"}
        assert not page.attributes & {"src", "href"}
    assert MARKUP in texts["terminal"]


@pytest.mark.parametrize("name", ["runs.csv", "refusals.csv"])
def test_no_cell_is_a_formula(texts, name):
    rows = list(csv.DictReader(io.StringIO(texts[name])))
    cells = [part for row in rows for cell in row.values() for part in cell.split(";")]
    assert len(rows) == 10 and "'=HYPERLINK(1)" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_the_trend_shows_each_run_and_the_split(desk, capsys):
    desk.runs(["a"] * 8, ["a"] * 4, ["a"], [])
    Terminal().show(desk.report(splits=["2026-03-01T02:02Z"]))
    assert "█▄|▁.  up to 8.0 a run" in capsys.readouterr().out


@pytest.mark.parametrize("runs", [[], [[]], [["a"]], [[], []]])
def test_every_output_copes_with_few_runs(desk, capsys, runs):
    desk.runs(*runs)
    desk.save("empty.json", "")
    report = desk.report()
    Terminal().show(report)
    formats.write_page(report, page := desk.folder / "page.html")
    for text in (capsys.readouterr().out, page.read_text(), formats.as_markdown(report)):
        assert "empty.json" in text and "Runs without a result" in text


@pytest.mark.parametrize("earlier", [b"", b"# Counts", b"\xef\xbb\xbf# Counts\r\n\r\ncaf\xe9\r\n"])
def test_append_leaves_earlier_counts_as_they_were(desk, earlier):
    desk.runs(["a"])
    (file := desk.site.home / "counts.md").write_bytes(earlier)
    formats.append_count(desk.report(), file)
    first = file.read_bytes()
    desk.runs(["a"], ["b"])
    formats.append_count(desk.report(), file)
    assert first.startswith(earlier) and file.read_bytes().startswith(first)
    assert (b"\n" + file.read_bytes()).count(b"\n## Refusals, counted 20") == 2
    assert b"2 refusals in 2 runs" in file.read_bytes()[len(first) :]


def test_a_result_is_not_written_over(desk):
    desk.runs(["a"])
    (file,) = desk.folder.iterdir()
    for targets in ((file, None), (None, file)):
        with pytest.raises(ReportError, match="exists and is not"):
            formats.check_targets(*targets)


@pytest.mark.parametrize(
    ("stdin", "most", "code"),
    [(lines(result("a", "b")), 2, 0), (lines(result("a", "b")), 1, 1), ("", 5, 1)],
    ids=["within", "above", "no result"],
)
def test_max_sets_the_exit_code_of_a_pipeline(fresh, stdin, most, code):
    done = fresh.run("hedgerow", "refusals", "web=-", "--json", "--max", most, stdin=stdin)
    assert done.returncode == code, done.stderr
    assert list(json.loads(done.stdout)["agents"]) == ["web"] * bool(stdin)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "nothing to read"),
        (["-", "--split", "01/02/2026"], "Write which"),
        (["--json", "--csv"], "choose one"),
    ],
)
def test_what_cannot_be_done_is_exit_2(fresh, arguments, said):
    done = fresh.run("hedgerow", "refusals", *arguments)
    assert done.returncode == 2 and said in done.stderr and len(done.stderr.splitlines()) <= 2
