import shlex
from html.parser import HTMLParser

import art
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
