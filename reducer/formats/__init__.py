"""Users' files to records and back: finding, decoding, parsing and writing them."""
