"""Plumbing that several folders share. It imports nothing else of hedgerow's."""
