"""What spelling and position say of phrases, entities and tuples, as inputs to SciREX's stages."""
