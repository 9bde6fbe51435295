//! Builds the bubblewrap sandbox for whatever runs for a model.
