"""Several models in one table, as journals print them."""
