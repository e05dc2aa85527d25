"""Finding, reading and writing files of any format, with errors that say where."""
