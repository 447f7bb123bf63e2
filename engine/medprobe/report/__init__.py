"""Numbers, tables, drawings and exports, shared by the pages and the command line."""
