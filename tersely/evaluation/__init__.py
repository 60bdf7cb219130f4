"""What turns scores of sentences into tables: statistics, corpus analysis, ratings and their formats."""
