import shlex
from html.parser import HTMLParser

import art
import ds
import images
from support import run

import retropack


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append((self.lasttag, data))


def test_the_contact_sheet_is_whole_and_names_stay_text(here):
    rom, _ = images.gba_image([retropack.compress(art.gba_tiles(count), "lz10") for count in (64, 300)])
    name = '-<b>"it\'s" $HOME.gba'
    (here / name).write_bytes(rom[:0xA0] + b"<script>&lt;" + rom[0xAC:])
    run("scan", "--html", "report.html", "--", name)
    page = Page((here / "report.html").read_text("utf-8"))
    assert ("h1", "<script>&lt; ") in page.texts
    assert [tag for tag, _ in page.tags if tag in ("script", "b")] == ["script"]
    links = [value for _, attributes in page.tags for key, value in attributes.items() if key in ("src", "href")]
    assert len(links) == 4
    assert all(link.startswith("data:image/png;base64,") for link in links)

    command = next(text for tag, text in page.texts if tag == "code")
    run(*shlex.split(command)[1:])
    assert retropack.from_png((here / "002000.png").read_bytes(), "gba4") == art.gba_tiles()


def test_an_archives_page_has_its_pictures(here):
    members = [ds.nclr(ds.colours(16)), ds.ncgr(art.gba_tiles()), ds.nscr(range(64), 8), b"Some text."]
    (here / "a.narc").write_bytes(ds.narc(members))
    run("scan", "a.narc", "--html", "report.html")
    page = Page((here / "report.html").read_text("utf-8"))
    assert [tag for tag, _ in page.tags].count("article") == 2
    assert any("3 more files" in text for _, text in page.texts)
