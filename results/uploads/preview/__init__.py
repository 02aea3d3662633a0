"""Files that wait for labels: what `suggestions` offers for them, and confirming it."""
