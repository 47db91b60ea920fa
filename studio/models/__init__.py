"""What is open, selected and current, and what there is to say about it. No Qt."""
