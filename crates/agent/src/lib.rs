//! Starts, confines, watches and stops agent CLIs.
