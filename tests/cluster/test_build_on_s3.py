"""Builds whose recipe, inputs and output are all on a real S3 server."""

import io
import json

import pandas as pd

RECIPE = """
output = "builds"
keep = 1
workers = 1

[steps.words]
command = "lm"
inputs = "../in/a.jsonl"

[steps.short]
command = "compress"
inputs = "../in"
method = "word-based"
language_model = "@words"
rate = 0.6

[steps.report]
inputs = "@short"
"""


def test_builds_take_turns_reuse_parts_and_prune(store, tersely, tmp_path):
    root = store.new_folder()

    def put(name, text):
        (tmp_path / "upload").write_text(text)
        store.put(f"{root}/{name}", tmp_path / "upload")

    def read(address):
        return store.client.get_object(Bucket=store.bucket, Key=address.split("/", 3)[3])["Body"].read()

    def start(summary):
        return tersely.start("build", f"{root}/job/recipe.toml", "--summary", summary, "--", store.option)

    def files():
        latest = json.loads(read(f"{root}/job/builds/latest.json"))
        return read(latest["steps"][1]["tables"]["documents"]).decode().splitlines()

    put("job/recipe.toml", RECIPE)
    for name in "abc":
        put(f"in/{name}.jsonl", json.dumps({"id": name, "text": "The old bridge will close on Monday."}))
    for process in [start("1.json"), start("2.json")]:
        tersely.finish(process)
    steps = [json.loads((tmp_path / f"{number}.json").read_text())["steps"] for number in (1, 2)]
    assert sorted([step["status"] for step in own] for own in steps) == [["ran"] * 3, ["reused"] * 3]
    before = files()

    put("in/b.jsonl", json.dumps({"id": "new", "text": "The new bridge will open on Friday."}))
    store.client.delete_object(Bucket=store.bucket, Key=f"{root}/in/c.jsonl".split("/", 3)[3])
    assert "1 of 2 parts were already done" in tersely.finish(start("3.json"))
    assert len({*before} & {*files()}) == 1
    assert sorted(pd.read_parquet(io.BytesIO(read(file)))["id"][0] for file in files()) == ["a", "new"]
    names = store.names(f"{root}/job/builds")
    kinds = ["/documents/", "/build.json", "/report.html", "/model.arpa", "/claims/", "/views/"]
    assert [sum(kind in name for name in names) for kind in kinds] == [2, 1, 1, 1, 0, 0]
    tersely.run("report", f"{root}/job/builds/latest", "-o", f"{root}/page.html", "--", store.option)
    assert b"<del>" in read(f"{root}/page.html")
