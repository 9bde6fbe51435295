//! Capture and playback on PipeWire.
