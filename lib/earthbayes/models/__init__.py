"""Forward models: a batch of models goes in, and a row of predictions for each comes out."""
