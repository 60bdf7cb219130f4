"""What ties a document together: entities, centres, lexical chains and rhetorical structure."""
