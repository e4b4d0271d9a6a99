"""Converting HTML to plain text."""

import re

from selectolax.lexbor import LexborHTMLParser

_BLOCK_TAGS = r"br|hr|p|div|li|ul|ol|tr|td|th|table|section|h\d"
# Plain text has angle brackets too, as in "List<String>" and "</s>".
_MARKUP = re.compile(
    rf"</(?:{_BLOCK_TAGS}|span|a|b|i|u|em|strong|font|sup|sub|style|body)>|<(?:br|p|img)\b[^<>]*>"
    r"|&(?:amp|nbsp|quot|[lg]t|[lr][sd]quo|[mn]dash|#\d+|#x[\da-f]+);",
    re.IGNORECASE,
)
_NOT_A_TAG = re.compile(r"<(?![^<>]*>)")
_BLOCK_START = re.compile(rf"(?=</?(?:{_BLOCK_TAGS})\b)", re.IGNORECASE)


def extract_text(html: str) -> str:
    """Return the visible text of `html`, with whitespace collapsed."""
    # The parser would drop all that follows "a<b".
    tree = LexborHTMLParser(_BLOCK_START.sub(" ", _NOT_A_TAG.sub("&lt;", html)))
    tree.strip_tags(["script", "style"])
    return " ".join(tree.text().split())


def strip_html(text: str) -> str:
    """Return the visible text if `text` has HTML tags or entities, and otherwise `text`."""
    return extract_text(text) if ("<" in text or "&" in text) and _MARKUP.search(text) else text
