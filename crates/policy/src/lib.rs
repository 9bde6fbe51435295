//! The gate: decides, asks and records.
