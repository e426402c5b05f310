"""Users' tables: from a file to rows over binary variables, and from answers back to the file."""
