"""Reports on a whole run: its findings and tables, for the terminal, a web page and the studio."""
