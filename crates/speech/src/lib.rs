//! Microphone to text.
