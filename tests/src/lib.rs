//! End-to-end tests on the test desktop.
