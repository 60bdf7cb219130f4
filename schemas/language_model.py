"""The table of `lm`. Its other output, `model.arpa`, is in the standard ARPA format."""

import pyarrow as pa

from tersely.schemas.tables import versioned

FREQUENCIES = versioned("frequencies", [pa.field("word", pa.string()), pa.field("count", pa.int64())])

# What a worker writes for one part. It is never published.
NGRAMS = versioned("ngrams", [pa.field("ngram", pa.string()), pa.field("count", pa.int64())])
