// Runs on the audio thread: turns the microphone's sound into 40 ms pieces of 16-bit PCM at 16 kHz.

const RATE = 16000;
const PIECE = 640;

class Capture extends AudioWorkletProcessor {
  piece = new Int16Array(PIECE);
  filled = 0;
  sum = 0;
  count = 0;
  phase = 0;

  /**
   * Firefox records only at the device's own rate, so each sample is the mean of those that it spans.
   * @param {Float32Array[][]} inputs
   * @returns {boolean}
   */
  process(inputs) {
    for (const sample of inputs[0]?.[0] ?? []) {
      this.sum += sample;
      this.count += 1;
      this.phase += RATE;
      if (this.phase < sampleRate) continue;
      for (; this.phase >= sampleRate; this.phase -= sampleRate) this.add(this.sum / this.count);
      this.sum = this.count = 0;
    }
    return true;
  }

  /** @param {number} sample */
  add(sample) {
    this.piece[this.filled++] = Math.max(-1, Math.min(1, sample)) * 32767;
    if (this.filled === PIECE) {
      this.port.postMessage(this.piece.slice(), []);
      this.filled = 0;
    }
  }
}

registerProcessor("capture", Capture);
