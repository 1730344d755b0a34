"""The public SQL views: what each promises, and the database in which they are built when a query names them."""
