import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_globalner import Hit
from spacy_globalner.sources.web.filters import is_annotated, is_from_domain, normalize_domain
from spacy_globalner.sources.web.text import sanitize_query, strip_markup


@pytest.mark.parametrize(
    "text, query",
    [
        ("love it <3 !!g :fr", "love it 3 g fr"),
        ("title:* site:x.org insource:/a+/", "title site x.org insource a+/"),
        ('"Portland" OR -Salem AND NOT +Bend', "Portland or Salem and not Bend"),
        ("Who? fuzzy~2 a|b 10..20 \\x", "Who fuzzy 2 a b 10 20 x"),
        ("Yahoo! \uff01g #tag @user", "Yahoo g tag user"),
        ("half \ud83d an\x00emoji \u2600\ufe0f", "half an emoji"),
        ('" - !', ""),
    ],
)
def test_query_syntax_is_removed(text, query):
    assert sanitize_query(text, 400) == query


@pytest.mark.parametrize(
    "name", ["AC/DC", "P!nk", "C++", ".NET", "AT&T", "Jay-Z", "O'Neil", "The The", "東京", "दिल्ली"]
)
def test_names_are_sent_unchanged(name):
    assert sanitize_query(name, 400) == name


def test_long_queries_are_truncated_at_word_boundaries():
    assert sanitize_query("ab " * 99, 400) == " ".join(["ab"] * 50)
    assert sanitize_query("one two three", 7) == sanitize_query("one two three", 9) == "one two"
    assert sanitize_query("x" * 8000, 300) == "x" * 300


@given(st.text(st.sampled_from('!:<-+"*. \n\u200b\u00a0\u2028aOR') | st.characters()))
def test_no_word_is_a_command(text):
    for word in sanitize_query(text, 400).split():
        assert word[0] not in '!:<-+"'
        assert word != "OR"


@pytest.mark.parametrize(
    "html, text",
    [
        ('<span class="searchmatch">Osl</span>o&#039;s &quot;port&quot;', 'Oslo\'s "port"'),
        ("one<br>two<p>three</p>four\n&nbsp;five", "one two three four five"),
        ("a<script>alert(1)</script> b<style>p {}</style><!-- c -->", "a b"),
        ("if a<b then I <3 AT&T", "if a<b then I <3 AT&T"),
        ("&lt;script&gt; stays text", "<script> stays text"),
        ("half \ud83d", "half ?"),
        ("", ""),
    ],
)
def test_markup_is_removed(html, text):
    assert strip_markup(html) == text


@pytest.mark.parametrize(
    "url, blocked",
    [
        ("https://WWW.Spam.com.:8080/x", True),
        ("https://xn--bcher-kva.example/", True),
        ("https://bücher.example/", True),
        ("https://notspam.com/spam.com", False),
        ("https://spam.com.example.org/", False),
        ("https://[broken/", False),
        ("", False),
    ],
)
def test_a_domain_covers_its_subdomains(url, blocked):
    domains = [normalize_domain("*.spam.com"), normalize_domain("Bücher.example")]
    assert is_from_domain(Hit("text", url=url), domains) == blocked


@pytest.mark.parametrize(
    "text, url, annotated",
    [
        ("met O Mira B-person in O Oslo B-location", "", True),
        ("Copper B-creative-work Wren I-creative-work", "", True),
        ("Oslo NNP B-NP B-LOC", "", True),
        ("so O very O tired O today O", "", True),
        ("so/O very/O tired/O today/O", "", True),
        ('{"tokens": ["Oslo"], "ner_tags": [7]}', "", True),
        ("Anything", "https://raw.githubusercontent.com/a/b", True),
        ("Anything", "https://example.org/data/dev.conll?raw=1", True),
        ("A B-movie about B-group vitamins, shot on I-95", "", False),
        ("O Captain! O Romeo, O Romeo. Type O blood", "https://example.bio/", False),
        ("A shop", "https://example.bio", False),
    ],
)
def test_annotated_data_is_distinguished_from_prose(text, url, annotated):
    assert is_annotated(Hit(text, url=url)) == annotated
