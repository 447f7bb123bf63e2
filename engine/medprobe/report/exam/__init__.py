"""An exam in words, tables and charts."""
