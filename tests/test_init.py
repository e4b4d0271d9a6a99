import spacy_globalner

from .util import run_python


def test_every_public_name_resolves():
    assert all(getattr(spacy_globalner, name).__name__ == name for name in spacy_globalner.__all__)
    assert not hasattr(spacy_globalner, "missing")


def test_the_import_is_lazy_and_registers_extensions_once_spacy_is_imported():
    code = (
        "import sys, spacy_globalner; print({'spacy', 'torch'} & set(sys.modules));"
        "from spacy.tokens import Doc; print(Doc.has_extension('entities'))"
    )
    assert run_python("-c", code).stdout.split() == ["set()", "True"]
