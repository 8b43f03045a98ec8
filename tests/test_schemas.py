import json

import jsonschema

import ionoscore
from ionoscore_schema.__main__ import FOLDER, schemas


def test_json_schemas_are_current():
    committed = {path: json.loads(path.read_text()) for path in FOLDER.iterdir()}
    assert committed == schemas(), "run: python -m ionoscore_schema"


def test_printed_scores_fit_their_schema(tiny, tmp_path, cli):
    path = ionoscore.reference_persistence(tiny, tmp_path / "p.h5")
    validator = jsonschema.Draft202012Validator(json.loads((FOLDER / "scores.schema.json").read_text()))
    assert list(validator.iter_errors(json.loads(cli("evaluate", path, "--json", "-").stdout))) == []
