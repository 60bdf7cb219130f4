"""Count the n-grams of one part's texts."""

from dataclasses import dataclass

from tersely.language_model.counting import count_ngrams, split_words
from tersely.schemas.language_model import NGRAMS
from tersely.transforms.rows import SAMPLE, Output, Rows


@dataclass(frozen=True)
class CountNGrams:
    order: int
    pretokenized: bool = False

    def warm_up(self) -> None:
        count_ngrams(split_words(SAMPLE), self.order)

    def __call__(self, rows: Rows) -> Output:
        texts = rows.values("text")
        sentences = [words for text in texts for words in split_words(text, pretokenized=self.pretokenized)]
        counts = {"sentences": len(sentences), "words": sum(map(len, sentences))}
        return Output({"ngrams": count_ngrams(sentences, self.order).cast(NGRAMS)}, counts)
