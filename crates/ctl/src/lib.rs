//! The omatronctl command.
