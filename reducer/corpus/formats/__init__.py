"""One file for each format of input, each cutting a source into blocks of whole records."""
