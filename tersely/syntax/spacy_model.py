"""Find spaCy's English pipeline, or fetch it once."""

from importlib.util import find_spec
from pathlib import Path

from tersely.errors import ModelError, UsageError
from tersely.fetching import fetch_once
from tersely.home import home

NAME = "en_core_web_sm"
VERSION = "3.8.0"
SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"


def locate(name: str | None = None) -> Path:
    """The folder of the pipeline with this package name or path; by default, of the small English one."""
    if name is None:
        return _installed(NAME) or download()
    found = _pipeline_in(Path(name)) or _installed(name)
    if found is None and name != NAME:
        raise UsageError(
            f"spacy_model is {name!r}, which is neither an installed spaCy pipeline nor a folder with a "
            "config.cfg. Install it, or leave the option out."
        )
    return found or download()


def download() -> Path:
    """Make sure that the small English pipeline is in `TERSELY_HOME`."""
    target = home() / f"{NAME}-{VERSION}"
    inside = Path("site-packages", NAME, target.name)
    try:
        fetch_once(f"spacy-model-{NAME} =={VERSION}", SHA256, target, _pipeline_in, lambda at: at / inside)
    except Exception as error:
        raise ModelError(
            f"Couldn't fetch spaCy's {NAME} from conda-forge into {target.parent}: {error!r}. Run "
            "`tersely download` on a machine with a network and copy its TERSELY_HOME here, or name a "
            "pipeline that you have with spacy_model."
        ) from error
    return target


def _installed(package: str) -> Path | None:
    spec = find_spec(package) if package.isidentifier() else None
    return _pipeline_in(Path(spec.origin).parent) if spec and spec.origin else None


def _pipeline_in(folder: Path) -> Path | None:
    configs = [folder / "config.cfg", *sorted(folder.glob(f"{folder.name}-*/config.cfg"))]
    return next((config.parent for config in configs if config.is_file()), None)
