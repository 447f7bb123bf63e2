"""Plotly figures and exports, shared by the pages and the command line."""
