import shutil

import tersely
from tersely.syntax.spacy_model import locate


def test_the_parsers_hash_covers_its_rules_as_well_as_its_weights(tmp_path):
    folder = shutil.copytree(locate(None), tmp_path / "pipeline")
    compressor = tersely.Compressor(spacy_model=folder)
    hashes = [compressor.fingerprint()["parser"]]
    assert hashes == [tersely.Compressor().fingerprint()["parser"]]

    for name in ("config.cfg", "tokenizer", "attribute_ruler/patterns", "lemmatizer/lookups/lookups.bin"):
        with (folder / name).open("ab") as file:
            file.write(b"\n")
        hashes.append(compressor.fingerprint()["parser"])

    assert len(set(hashes)) == len(hashes)
