"""Where does the mean of a per-row score differ? One search answers that for every check."""
