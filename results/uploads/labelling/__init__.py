"""An upload's labels after it came: moved, corrected, or followed through a rename."""
