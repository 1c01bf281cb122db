"""The public site: what it holds, what it must not, and how it works in a browser."""

import functools
import gzip
import http.server
import io
import json
import re
import shutil
import threading
import zipfile
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from browsing import IN_A_BROWSER, photograph
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from support import LAB, ROOT, cell, contents, declare, in_process, make_zip, text

from statlabs.apps import public_commands
from statlabs.model.errors import Refusal
from statlabs.pages.site.book import Chapter, bind
from statlabs.pages.site.examples import Run
from statlabs.pages.site.folder import RECORD, put_in_place
from statlabs.pages.site.handouts import Handout, read_handout
from statlabs.pages.site.page import lab_page
from statlabs.pages.site.prose import prose_html
from statlabs.store.keys import load_key

TABLES = f"""
[midterm]
questions = ["{LAB}/effective-df"]
exam = true
[revision]
questions = ["{LAB}/effective-df"]
self_study = true
"""
VALUE = re.compile(r"\d\.\d{9,}|[\w+/]{60,}")  # a number in full, or an array in base64


def soup(html):
    return BeautifulSoup(html, "html.parser")


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def worked_in(notebook):
    stored = json.loads(notebook)
    cell(stored, "units-answer")["source"] = "units_choice = 'typed by the instructor'"
    return json.dumps(stored).encode()


@pytest.fixture(scope="module")
def published(new_course):
    """A course in mid-term, with its site."""
    course = declare(new_course(), TABLES)
    handout = course.release(LAB) / f"{LAB}.ipynb"
    shutil.copy(handout, course.out / handout.name)
    shutil.copy(course.out / f"{LAB}.zip", course.out / f"{LAB}.zh-TW.zip")
    handout.write_bytes(worked_in(handout.read_bytes()))
    for name in ("midterm", "revision", f"{LAB}-B", f"{LAB}-solution", f"{LAB}.feedback"):
        make_zip(course.out / f"{name}.zip", {"private.txt": "for staff only"})
    (course.out / f"{LAB}.csv").write_text("for staff only")
    (course.root / "keys").rename(course.root / "hidden")  # it must need none
    said = in_process(course, "site")
    (course.root / "hidden").rename(course.root / "keys")
    return course, course.root / "site", said


@pytest.mark.thorough
@pytest.mark.xdist_group("browser")
class TestABuiltSite:
    def test_it_holds_no_solution_key_or_secret(self, published):
        course, site, said = published
        assert "midterm is left out: it is an exam" in said and "revision is left out" in said
        files = contents(site)
        assert {name for name in files if name.startswith("downloads/")} == {
            f"downloads/{LAB}{ending}" for ending in (".ipynb", ".zip", ".zh-TW.zip")
        }
        files |= unzipped(files[f"downloads/{LAB}.zip"])
        files |= unzipped(files[f"{LAB}/labcheck/checker.pyz"])
        readable = "\n".join(
            soup(content).get_text()
            if name.endswith(".html")
            else "\n".join(map(text, json.loads(content)["cells"]))
            if name.endswith(".ipynb")
            else (gzip.decompress(content) if name.endswith(".gz") else content).decode("latin-1")
            for name, content in files.items()
        )
        key = load_key(course, LAB)
        hints = [hint for question in key.questions.values() for hint in question.hints]
        given_out = "\n".join([*hints, *(c.source for c in key.cells)])
        solved = [line.strip() for s in key.solutions.values() for line in s.splitlines()]
        private = [line for line in solved if len(line) > 25 and line not in given_out]
        assert len(private) > 20
        private += [*key.rubrics.values(), course.secret(), str(course.root), str(ROOT)]
        private += [why for q in key.questions.values() for why in q.options.values()]
        private += ["for staff only", "typed by the instructor", "midterm", "revision"]
        assert [words for words in private if words in readable] == []

        draws = json.loads(gzip.decompress(course.key(LAB).read_bytes()))["instances"]
        values = {d: set(VALUE.findall(json.dumps(draws[d]))) for d in draws}
        # Every draw takes rows from the book's data, which are public.
        rows = "\n".join(path.read_text("utf-8") for path in course.data.glob("*.csv"))
        public = values["practice"] | values["rehearsal"] | set(VALUE.findall(rows))
        secret = (values["graded"] | values["spare"]) - public
        found = set(VALUE.findall(readable))
        assert len(secret) > 20 and len(found & public) > 20 and not found & secret

    def test_the_page_is_the_handout_with_its_examples_run(self, published):
        course, site, _ = published
        page, key = soup((site / f"{LAB}.html").read_bytes()).article, load_key(course, LAB)
        drawn = [output for output in key.example_outputs if output.kind == "png"]
        assert len(page.select(".output img")) == len(drawn) > 3
        assert len(page.select(".answer:has(.hole)")) == len(key.questions)
        assert len(page.select(".written")) == len(key.rubrics)
        assert "160.42" in "".join(output.get_text() for output in page.select(".output"))
        assert page.select(".cell:has(img) > .aside") and "Traceback" not in page.get_text()

    def test_every_link_leads_to_a_file_of_the_site(self, published):
        site = published[1]
        for path in site.glob("*.html"):
            for element in soup(path.read_bytes()).select("[href], [src]"):
                link = urlsplit(element.get("href") or element["src"])
                if not (element.name == "a" and link.scheme):
                    assert not link.netloc and not link.path.startswith("/"), link
                    assert (site / unquote(link.path)).exists(), link

    def test_a_second_build_runs_nothing_and_changes_nothing(self, published, tmp_path):
        course, site, _ = published
        assert "examples unchanged" in in_process(course, "site", "--to", tmp_path)
        assert contents(tmp_path) == contents(site)

    @pytest.fixture(params=["folder", "host"])
    def address(self, request, published):
        site = published[1]
        if request.param == "folder":
            yield site.as_uri()
            return
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site.parent)
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            yield f"http://127.0.0.1:{server.server_port}/site"
            server.shutdown()

    @IN_A_BROWSER[0]
    def test_a_reader_on_a_phone_with_no_other_network(self, page, address, published):
        troubles = []

        def inside_only(route):
            if route.request.url.startswith(f"{address}/"):
                return route.continue_()
            troubles.append(route.request.url)
            return route.abort()

        page.route("**/*", inside_only)
        page.on("pageerror", lambda error: troubles.append(error))
        page.set_viewport_size({"width": 360, "height": 740})
        page.goto(f"{address}/index.html")
        page.locator("label.nav-overlay-icon").click()
        page.get_by_placeholder("Search").fill("leverages")
        page.keyboard.press("Enter")
        found = page.locator("#search-results a", has_text="Lab 5. Ridge regression")
        expect(found).to_be_visible()
        photograph(page, "site-search")
        found.click()
        expect(page.locator("article h1")).to_contain_text("Ridge regression")
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
        assert page.evaluate("document.fonts.ready.then(f => [...f][0].status)") == "loaded"

        verdict = page.get_by_text("They earn more.")
        expect(verdict).to_be_hidden()
        page.get_by_text("Players with more at-bats earn less").click()
        expect(verdict).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the lab (.zip)", exact=True).click()
        assert download.value.path().read_bytes() == (published[0].out / f"{LAB}.zip").read_bytes()

        page.goto(f"{address}/key-terms.html")
        fronts, back = page.locator(".cards summary"), page.get_by_text("sum of squared slopes")
        fronts.first.click()
        expect(back).to_be_visible()
        orders = {first := tuple(fronts.all_inner_texts())}
        for _ in range(3):
            page.get_by_role("button", name="Shuffle").click()
            orders.add(tuple(fronts.all_inner_texts()))
        assert len(orders) > 1 and all(sorted(order) == sorted(first) for order in orders)
        expect(back).to_be_hidden()
        assert troubles == []


@pytest.mark.parametrize(
    ("tables", "arguments", "refusal"),
    [
        (f"[{LAB}]\nexam = true", [], "it is an exam"),
        (f"[{LAB}]\nself_study = true", [LAB], "holds the solutions"),
        (f"[{LAB}]\nskip = ['units']", [], f"statlabs release {LAB}"),
        (f"[sheet]\nquestions = ['{LAB}/units']", ["sheet"], "statlabs release sheet"),
        ("", [f"{LAB}-B"], "named version"),
        ("", ["--to", "source"], "was not made by statlabs site"),
    ],
)
def test_what_is_refused_changes_nothing(course, tables, arguments, refusal):
    before = contents(declare(course, tables).root)
    assert refusal in in_process(course, "site", *arguments, status=1)
    assert contents(course.root) == before


def test_a_download_that_was_worked_in_or_damaged_is_refused(course):
    zipped = course.out / f"{LAB}.zip"
    files, name = unzipped(zipped.read_bytes()), f"{LAB}/{LAB}.ipynb"
    alone = course.out / f"{LAB}.ipynb"
    for content in (worked_in(files[name]), files[name][:500], b"", b"[]"):
        alone.write_bytes(content)
        with pytest.raises(Refusal, match="may hold answers"):
            read_handout(course, LAB)
    alone.unlink()
    make_zip(zipped, files | {name: worked_in(files[name])})
    with pytest.raises(Refusal, match="worked in"):
        read_handout(course, LAB)
    zipped.write_bytes(zipped.read_bytes()[:2000])
    with pytest.raises(Refusal, match="not a whole handout"):
        read_handout(course, LAB)


def test_without_sphinx_it_says_what_to_install(course, monkeypatch):
    monkeypatch.setattr(public_commands, "find_spec", lambda name: None)
    assert "pip install sphinx furo" in in_process(course, "site", status=1)


def test_a_rebuild_removes_only_what_it_wrote(tmp_path):
    site = tmp_path / "site"
    put_in_place(site, {"index.html": b"1", "downloads/now-an-exam.zip": b"2"})
    for own in (site / "CNAME", site / "downloads/slides.pdf", tmp_path / "beside"):
        own.write_text("mine")
    record = json.loads((site / RECORD).read_bytes())
    (site / RECORD).write_text(json.dumps(record | {"files": [*record["files"], "../beside"]}))
    put_in_place(site, {"index.html": b"3"})
    assert {
        name: content for name, content in contents(tmp_path).items() if RECORD not in name
    } == {
        "site/index.html": b"3",
        "site/CNAME": b"mine",
        "site/downloads/slides.pdf": b"mine",
        "beside": b"mine",
    }


@pytest.mark.parametrize(
    ("markdown", "words", "formulas"),
    [
        (r"from \$250 to \$300, or $5 and $6", "from $250 to $300, or $5 and $6", 0),
        ("`$a$` but $b$", "$a$ but b", 1),
        ("$a_1*b$ and $c_2*d$", "a1*b and c2*d", 2),
        ("<details><summary>$a$</summary>$b$</details>", "ab", 2),
        ("$$a\n+ b$$", "a+b", 1),
        ("<script>alert(1)</script>safe", "safe", 0),
    ],
)
def test_prose_reads_as_in_jupyter(markdown, words, formulas):
    page = soup(prose_html(markdown))
    assert (page.get_text().strip(), len(page.select("math"))) == (words, formulas)


@given(st.lists(st.sampled_from([*"$`\\\n <>x_{}", "$$", r"\text{", "<script>", "<a onclick=x>"])))
def test_no_prose_can_run_a_script(pieces):
    assert not soup(prose_html("".join(pieces))).select("script, [onclick]")


@pytest.mark.thorough
def test_every_shipped_lab_makes_a_whole_page():
    for path in ROOT.glob("release/*/*.ipynb"):
        notebook = nbformat.reader.reads(path.read_text("utf-8"))
        made = lab_page(Handout(path.stem, notebook, {}, []), Run("", {}))
        page, markdown = soup(made.html), "\n".join(c.source for c in notebook.cells)
        assert len(page.select("details")) == markdown.count("<details>"), path
        terms = markdown.partition("## Key terms")[2].partition("\n## ")[0]
        assert len(made.terms) == terms.count("<details>"), path
        assert len(page.select(".hole")) == markdown.count("...  # YOUR CODE HERE"), path
        for code in page.select("pre, code"):
            code.clear()
        assert not re.search(r"\\[a-zA-Z]|\$(?!\d)|\*\*|`", page.get_text()), path


def test_a_pasted_picture_becomes_a_file_and_printed_text_stays_text():
    prose = nbformat.v4.new_markdown_cell("![A sketch](attachment:a.png)")
    prose.attachments = {"a.png": {"image/png": "AAEC"}}
    code = nbformat.v4.new_code_cell("print('<b>')")
    printed = Run("", {code.id: [{"output_type": "stream", "name": "stdout", "text": "<b>"}]})
    made = lab_page(Handout("own", nbformat.v4.new_notebook(cells=[prose, code]), {}, []), printed)
    page = soup(made.html)
    assert made.pictures == {page.img["src"]: bytes([0, 1, 2])} and made.title == "own"
    assert page.select_one(".output").get_text() == "<b>"


@pytest.mark.thorough
def test_titles_stay_text():
    title = "1. <i>A</i> & *b* `c` |d| e_ 脊迴歸::"
    lab = Chapter("lab", title, "<h3>First</h3>a &lt;b&gt;<h2>-</h2><h3>Third</h3>")
    files = bind(Chapter("index", title, ""), [lab])
    page = soup(files["lab.html"])
    headings = [h.get_text().removesuffix("¶") for h in page.article.select("h1, h2, h3")]
    assert headings == [title, "First", "-", "Third"] and "a <b>" in page.article.get_text()
    assert page.select_one(".sidebar-brand-text").get_text() == title
    assert not any(b"<i>A" in content for name, content in files.items() if name.endswith(".html"))


def test_formulas_are_spaced_as_in_tex():
    row = soup(prose_html(r"$y \log p + \log(x) \pm 1$")).mrow
    shown = [" " if part.name == "mspace" else part.get_text() for part in row.children]
    assert "".join(shown) == "y log p+log(x)±1" and row.find("mo", string="±")
    assert not soup(prose_html("$g''$")).msup and soup(prose_html("$g^2$")).msup
