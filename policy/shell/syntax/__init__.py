"""From shell text to a syntax tree. Nothing here touches the disk."""
