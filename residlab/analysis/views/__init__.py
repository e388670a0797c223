"""The data behind the plots and the worst rows, bounded at any number of rows."""
