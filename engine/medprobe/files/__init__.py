"""Folders, databases, downloads, decompression and tables as people save them."""
