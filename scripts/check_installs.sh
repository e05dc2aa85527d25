#!/usr/bin/env bash
# Installs the committed code as a wheel and from a git URL, with no extras and with all, and uses each install.
# Usage: scripts/check_installs.sh PYTHON...    It needs uv.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git clone --quiet "$repository" clone
uv build --quiet --wheel --out-dir . clone

cat > use.py <<'PROGRAM'
import sys
import spacy

nlp = spacy.blank("en")
nlp.add_pipe("doc_relations")
doc = nlp("Elena Varsany works for Tervo Labs. She was born in Budapest.")
assert [relation.label for relation in doc._.doc_relations] == ["employer", "place_of_birth"]

import spacy_docrel

assert "Budapest" in spacy_docrel.render(doc)
try:
    assert len(spacy_docrel.to_rdf(doc)) and sys.argv[1:] == ["[all]"]
except ImportError as error:
    assert 'pip install ".[rdf]"' in str(error) and not sys.argv[1:]
PROGRAM

for python in "$@"; do
  uv venv --quiet --clear --python "$python" venv
  for extras in "" "[all]"; do
    for source in "file://$(echo "$work"/*.whl)" "git+file://$repository"; do
      uv pip install --quiet --python venv --reinstall-package spacy_docrel "spacy_docrel$extras @ $source"
      venv/bin/python use.py $extras
      echo "$(venv/bin/python --version), ${source%%:*} URL, extras ${extras:-[]}: works"
    done
  done
  echo "Ada Okafor was born in Lyon." | venv/bin/spacy-docrel extract - | grep --quiet place_of_birth
done
