"""What ties the sentences of a document together: entities, centres, lexical chains and rhetorical structure."""
