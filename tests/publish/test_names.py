import random
import re
import unicodedata
from pathlib import PureWindowsPath

from reportgen.publish.names import folder_names

AWKWARD = ["", " ", ".", "..", "../x", "/etc", "a\\b", "a/b", "a_b", "CON", "nul.txt", "com1", "x.", "x ", "x", "X"]
AWKWARD += ["index.html", "INDEX.HTML", ".hidden", "é", "e\u0301", "ß", "ss", "a\0", "\ud800", "長" * 300, "長" * 301]


def test_plain_values_keep_their_spelling():
    plain = ["east", "New York", "São Paulo", "東京", "हिन्दी", "2024", "-1", "1.5", "R&D", "index", "console"]
    assert folder_names(plain) == {value: value for value in plain}


def test_names_are_safe_and_distinct_on_any_disk():
    chance = random.Random(1)
    values = AWKWARD + ["".join(chance.choices("aAé\u0301./\\: ~#%\n", k=chance.randrange(5))) for _ in range(2000)]
    values += folder_names(AWKWARD).values()
    names = folder_names(values)
    assert len({unicodedata.normalize("NFD", name).casefold() for name in names.values()}) == len(set(values))
    for name in names.values():
        assert 0 < len(name.encode()) <= 100
        assert not re.search(r'[\x00-\x1f<>:"/\\|?*#%]|^[. ]|[. ]$', name)
        assert PureWindowsPath(name).stem.upper() not in ("CON", "NUL", "COM1")
        assert name.lower() != "index.html"


def test_names_do_not_depend_on_order_or_on_unrelated_values():
    assert folder_names(AWKWARD) == folder_names(AWKWARD[::-1])
    assert folder_names(["../x"])["../x"] == folder_names(AWKWARD)["../x"]
