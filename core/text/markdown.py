"""Markdown as words to be spoken. Text that only looks like markdown keeps its words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

Kind = Literal["paragraph", "heading", "item", "rule"]

MAX_NESTING = 20
STAR = "\ufdd0"  # a non-character, which stands in for a times sign while emphasis is parsed
TIMES = re.compile(r"(?<=[0-9A-Za-z)])\*(?=[0-9A-Za-z(])|(?<=\d)\*\*(?=\d)")
# Bold that CommonMark does not close, as in `**注意：**这`, then footnote marks and tick boxes.
STRAY_MARKS = re.compile(r"\*{2,}|\[\^\w{1,20}\]:?|^\[[ xX]\] ")
FRONT_MATTER = re.compile(r"---\n(?:[a-z][\w-]{0,30}:.*\n(?:[ -].*\n)*)+---(?:\n|$)")
COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
ELEMENT = re.compile(
    r"</?(b|i|u|em|strong|mark|small|sub|sup|span|a|p|div|h[1-6]|ul|ol|li|speak|s|emphasis|prosody|say-as)"
    r"(?: [\w:-]+=[^<>\n]{0,200})?>",
    re.IGNORECASE,
)
BLOCK_ELEMENT = re.compile(r"p|div|h\d|ul|ol|li")
BULLET = re.compile(r"^ *[•◦▪●‣] *", re.MULTILINE)
TABLE_ROW = re.compile(r"^ *\|(.*)\| *$", re.MULTILINE)
CELL_EDGE = re.compile(r"(?<!<)\|(?!>)")
# Word processors end a paragraph with one line break. No hard-wrapped line is this long.
UNWRAPPED_LINE = re.compile(r"^(.{120,}[.!?…。！？।\"”»)]) *\n", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    kind: Kind
    text: str


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """`[sigh](quietly)` and `f[i](x)` are not links."""
        return bool(re.search(r"[/#]|\w[.:]\w", url))


# Indented code, link definitions and HTML would each swallow ordinary prose.
PARSER = (
    _Parser("commonmark", {"html": False, "maxNesting": MAX_NESTING})
    .enable("strikethrough")
    .disable(["code", "reference", "html_block", "html_inline", "autolink"])
)


def read_blocks(text: str, notices: list[str]) -> list[Block]:
    text = TABLE_ROW.sub(_row_as_item, BULLET.sub("- ", without_html(_without_notes(text, notices))))
    tokens = PARSER.parse(_hide_times(UNWRAPPED_LINE.sub("\\1\n\n", text)))
    if any(token.level >= MAX_NESTING - 1 for token in tokens):  # the parser drops what lies deeper
        return [Block("paragraph", plain_line(line.lstrip(" \t>-*+"))) for line in text.split("\n")]
    if any(child.type == "image" for token in tokens for child in token.children or ()):
        notices.append("Pictures are left out.")
    return list(_blocks(tokens))


def plain_line(line: str) -> str:
    """One line without its inline marks. A picture gives its description."""
    return _words(PARSER.parseInline(_hide_times(line))[0].children or (), pictures=True)


def without_html(text: str) -> str:
    """Formatting elements go only where the text also closes them: a lone `<b>` is being talked about."""
    closed = {match[1].lower() for match in ELEMENT.finditer(text) if match[0].startswith("</")}

    def replace(match: re.Match[str]) -> str:
        name = match[1].lower()
        if name not in closed:
            return match[0]
        return "\n\n" if BLOCK_ELEMENT.fullmatch(name) else " " if name in ("s", "sub", "sup") else ""

    return re.sub(r"(?i)<br ?/?>", "\n", ELEMENT.sub(replace, text))


def _without_notes(text: str, notices: list[str]) -> str:
    if front_matter := FRONT_MATTER.match(text):
        notices.append("The settings between the --- lines at the top are left out.")
        text = text[front_matter.end() :]
    text, comments = COMMENT.subn(" ", text)
    if comments:
        notices.append("Comments between <!-- and --> are left out.")
    return text


def _row_as_item(row: re.Match[str]) -> str:
    cells = (cell.strip() for cell in CELL_EDGE.split(row[1]))
    return "- " + ", ".join(cell for cell in cells if cell.strip(":-"))


def _hide_times(text: str) -> str:
    return TIMES.sub(lambda match: STAR * len(match[0]), text)


def _blocks(tokens: Sequence[Token]) -> Iterator[Block]:
    kind: Kind = "paragraph"
    number = ""  # a list's number is spoken: it may be `1984. It was a cold day`
    for token in tokens:
        if token.type == "heading_open":
            kind = "heading"
        elif token.type == "list_item_open":
            kind = "item"
            number += f"{token.info}. " if token.info else ""
        elif token.type == "hr":
            yield Block("rule", "")
        elif token.type == "fence":
            title = token.info if " " in token.info.strip() else ""  # one word names a language
            yield Block("paragraph", " ".join(f"{title} {token.content}".replace(STAR, "*").split()))
        elif token.type == "inline" or (token.type == "list_item_close" and number):
            yield Block(kind, (number + _words(token.children or (), pictures=False)).strip())
            kind, number = "paragraph", ""


def _words(tokens: Sequence[Token], pictures: bool) -> str:
    parts = []
    for token in tokens:
        if token.type in ("softbreak", "hardbreak"):
            parts.append(" ")
        elif token.type == "image":
            parts.append(f" {token.content} " if pictures else " ")
        else:
            parts.append(token.content)
    return STRAY_MARKS.sub("", "".join(parts)).replace(STAR, "*")
