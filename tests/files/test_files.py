import tracemalloc
from concurrent.futures import ThreadPoolExecutor

from spacy_docrel.files.reading import read_text
from spacy_docrel.files.writing import write_atomically


def test_threads_may_write_one_file(tmp_path):
    contents = [bytes([number]) * 100_000 for number in range(60)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_atomically, [tmp_path / "file"] * 60, contents))
    assert [path.read_bytes() in contents for path in tmp_path.iterdir()] == [True]


def test_a_small_file_takes_little_memory(tmp_path):
    (tmp_path / "small.txt").write_text("small")
    tracemalloc.start()
    text, (_, peak) = read_text(tmp_path / "small.txt"), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert text == "small" and peak < 10**7
