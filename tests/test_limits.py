"""Input past a limit is refused under a 4 GB cap on memory, and input below it takes no more than it needs."""

import sys

import pytest
from support import BLANK, run_python

from spacy_docrel.annotations import EntityRecord, Mention
from spacy_docrel.graph import WindowLimits, cut_windows
from spacy_docrel.text import Words

PROGRAM = """
import gzip, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9,) * 2)
import spacy
from spacy_docrel.cli import main

for name in "huge.txt", "huge.jsonl", "huge.json", "huge.spacy":
    with open(name, "wb") as file:
        file.truncate(5 * 10**9)
with open("bomb.json.gz", "wb") as file:
    file.write(gzip.compress(bytes(10**7)) * 500)
with open("long.txt", "w") as file:
    file.write("a " * 600_000)

sys.stderr = sys.stdout
for line in (
    "extract huge.txt huge.jsonl long.txt",
    "convert --from docred huge.json out.spacy",
    "convert --from docred bomb.json.gz out.spacy",
    "debug-data huge.spacy",
    "export huge.jsonl --to csv -o out.csv",
):
    sys.argv = ["spacy-docrel", *line.split()]
    try:
        main()
    except SystemExit as exit:
        assert exit.code
        print(exit.code if exit.code != 1 else "")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Needs sparse files and a cap on the address space.")
def test_what_is_too_large_is_refused_by_name(tmp_path):
    errors = list(filter(None, run_python("-c", PROGRAM, cwd=tmp_path).splitlines()))
    names = ["huge.txt", "huge.jsonl, line 1", "long.txt", "huge.json", "bomb.json.gz", "huge.spacy", "huge.jsonl"]
    assert len(errors) == len(names)
    assert all(
        f"Error: {name}" in error and "over the limit" in error for name, error in zip(names, errors, strict=True)
    )
    assert not list(tmp_path.glob("out.*"))


def test_a_window_is_bounded_in_overlapping_mentions():
    words = Words.from_doc(BLANK("a " * 300))
    nested = [tuple(Mention(2 * i, 2 * (i + n) + 1) for i in range(280) for n in range(own, 20, 2)) for own in (0, 1)]
    windows = cut_windows(words, [EntityRecord("a", "", own) for own in nested], lambda label: 0, WindowLimits())
    assert 256 < max(len(window.mention_start) for window in windows) <= 512
