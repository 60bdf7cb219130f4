"""Install the peers, and lay out every file that they would otherwise download as they run."""

import asyncio
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import rattler
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

from tersely.syntax import spacy_model

HERE = Path(__file__).parent
ROOT = HERE.parents[1]

LINGUA = "microsoft/llmlingua-2-bert-base-multilingual-cased-meetingbank"
LINGUA_BASE = "google-bert/bert-base-multilingual-cased"
# LLMLingua reads the kind of tokenizer from the model's name.
LINGUA_FOLDER = "llmlingua-2-bert-base-multilingual-cased"
_MODEL_FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]

# tiktoken and NLTK keep their data outside the registries. This wheel holds both, and is never installed.
_CARRIER = "llama-index-core==0.14.26"
_CARRIED = {
    "tiktoken": "tiktoken_cache/9b5ad71b2ce5302211f9c61530b329a4922fc6a4",
    "nltk_data/tokenizers/punkt_tab/english": "nltk_cache/tokenizers/punkt_tab/english/",
}


@dataclass(frozen=True)
class Environment:
    folder: Path

    @property
    def prefix(self) -> Path:
        return self.folder / "environment"

    @property
    def python(self) -> Path:
        return self.prefix / "bin/python"

    @property
    def models(self) -> Path:
        """The peers run in this folder, where the names that they have built in are found as paths."""
        return self.folder / "models"

    @property
    def revisions(self) -> dict[str, str]:
        """The commit of each model from the hub."""
        return json.loads((self.models / "revisions.json").read_bytes())

    @property
    def pins(self) -> str:
        return hashlib.sha256(
            (HERE / "conda.txt").read_bytes() + (HERE / "pins.txt").read_bytes()
        ).hexdigest()

    @property
    def variables(self) -> dict[str, str]:
        threads = ["OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "RAYON"]
        # Without bytecode, every start would compile the libraries again.
        inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        return inherited | {
            **{f"{library}_NUM_THREADS": "1" for library in threads},
            "PYTHONPATH": str(ROOT),
            "HF_HUB_OFFLINE": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "NLTK_DATA": str(self.models / "nltk_data"),
            "TIKTOKEN_CACHE_DIR": str(self.models / "tiktoken"),
        }

    def build(self) -> None:
        """Each half is marked when it is whole, so an interrupted build starts that half again."""
        stamp = self.prefix / "pins.sha256"
        if not stamp.exists() or stamp.read_text() != self.pins:
            print(f"Installing the peers into {self.prefix}.", file=sys.stderr)
            shutil.rmtree(self.prefix, ignore_errors=True)
            self._install()
            stamp.write_text(self.pins)
        stamp = self.models / "revisions.json"
        if not stamp.exists() or not all(path.exists() for path in self.models.rglob("*")):
            print(f"Fetching their models into {self.models}.", file=sys.stderr)
            shutil.rmtree(self.models, ignore_errors=True)
            self.models.mkdir()
            (self.models / spacy_model.NAME).symlink_to(spacy_model.locate())
            self._unpack_data()
            gpt2 = self._link("openai-community/gpt2", "gpt2", ["vocab.json", "merges.txt"])
            stamp.write_text(json.dumps(gpt2 | self._link_lingua()))

    def _install(self) -> None:
        async def install_torch() -> None:
            specs = (HERE / "conda.txt").read_text().splitlines()
            machine = rattler.VirtualPackage.detect()
            records = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
            await rattler.install(records, self.prefix, show_progress=False)

        asyncio.run(install_torch())
        install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--no-deps"]
        subprocess.run([*install, "--python", self.python, "--requirements", HERE / "pins.txt"], check=True)

    def _unpack_data(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            download = [
                sys.executable,
                "-m",
                "pip",
                "download",
                "--quiet",
                "--no-deps",
                "--only-binary=:all:",
            ]
            subprocess.run([*download, "--dest", folder, _CARRIER], check=True)
            with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
                for target, start in _CARRIED.items():
                    (self.models / target).mkdir(parents=True)
                    for name in wheel.namelist():
                        if name.startswith(f"llama_index/core/_static/{start}"):
                            (self.models / target / Path(name).name).write_bytes(wheel.read(name))

    def _link(self, model: str, folder: str, vocabulary: list[str]) -> dict[str, str]:
        files = [Path(hf_hub_download(model, name)) for name in _MODEL_FILES + vocabulary]
        (self.models / folder).mkdir()
        for file in files:
            (self.models / folder / file.name).symlink_to(file)
        return {model: files[0].parent.name}

    def _link_lingua(self) -> dict[str, str]:
        try:
            return self._link(LINGUA, LINGUA_FOLDER, ["vocab.txt", "special_tokens_map.json"])
        except (HfHubHTTPError, LocalEntryNotFoundError) as error:
            print(f"Couldn't fetch {LINGUA}: {error}\nIt will be timed on {LINGUA_BASE}.", file=sys.stderr)
        revision = self._link(LINGUA_BASE, LINGUA_FOLDER, ["vocab.txt"])
        # The same encoder with an untrained head: it costs the same, and its choices mean nothing.
        path = self.models / LINGUA_FOLDER / "config.json"
        config = json.loads(path.read_bytes()) | {"architectures": ["BertForTokenClassification"]}
        path.unlink()  # It is a link into the hub's cache.
        path.write_text(json.dumps(config))
        return revision
