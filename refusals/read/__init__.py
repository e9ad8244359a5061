"""From result files, transcripts and ledgers to runs."""
