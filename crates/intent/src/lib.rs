//! Text to actions.
