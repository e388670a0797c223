"""One account of the residuals: a mean, a spread, and the rows that fit neither."""
