"""The systems compared. Each module has a `load()`, and is imported only by the process that runs it."""

from typing import NamedTuple


class Entry(NamedTuple):
    title: str
    package: str | None = None
    models: tuple[str, ...] = ()  # what it reads in the folder of models
    slow: bool = False


SYSTEMS = {
    "ours": Entry("Tersely", "tersely", ("en_core_web_sm",)),
    "lingua": Entry(
        "LLMLingua-2", "llmlingua", ("llmlingua-2-bert-base-multilingual-cased", "tiktoken"), slow=True
    ),
    "selective": Entry("Selective Context", "selective-context", ("gpt2", "en_core_web_sm"), slow=True),
    "lexrank": Entry("sumy LexRank", "sumy", ("nltk_data",)),
    "truncation": Entry("Truncation"),
}
