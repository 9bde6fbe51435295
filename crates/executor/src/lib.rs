//! Performs one action and checks that it happened.
