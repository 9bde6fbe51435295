//! Speech recognition: Silero VAD, Whisper and its models.
