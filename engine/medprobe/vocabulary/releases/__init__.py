"""The files of each vocabulary: reading, installing and choosing them."""
