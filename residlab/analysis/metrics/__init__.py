"""How wrong a model is: values, their intervals, and tables of them."""
