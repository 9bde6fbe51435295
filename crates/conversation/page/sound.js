// The browser's microphone and speaker.

const REPLY_RATE = 24000;
// How far ahead a reply starts, so that an uneven network leaves no gaps.
const LEAD_SECONDS = 0.12;

export class Sound {
  context = new AudioContext();
  worklet = this.context.audioWorklet.addModule(`capture.js${location.search}`);
  /** @type {Set<AudioBufferSourceNode>} */
  playing = new Set();
  playsUntil = 0;
  /** @type {AudioWorkletNode | undefined} */
  capture;
  /** @type {MediaStreamAudioSourceNode | undefined} */
  source;
  openings = 0;

  /**
   * Answers false if it was closed again while the browser was asking for permission.
   * @param {(piece: Int16Array<ArrayBuffer>) => void} deliver
   * @returns {Promise<boolean>}
   */
  async open(deliver) {
    this.close();
    const opening = this.openings;
    const audio = { echoCancellation: true, noiseSuppression: true, autoGainControl: true, channelCount: 1 };
    const stream = await navigator.mediaDevices.getUserMedia({ audio });
    // A finger that is still down has not yet earned the right to sound, but an open microphone has.
    await Promise.all([this.worklet, this.context.resume()]);
    if (opening !== this.openings) {
      for (const track of stream.getTracks()) track.stop();
      return false;
    }
    const capture = (this.capture ??= new AudioWorkletNode(this.context, "capture"));
    capture.port.onmessage = (event) => deliver(event.data);
    this.source = this.context.createMediaStreamSource(stream);
    this.source.connect(capture).connect(this.context.destination);
    return true;
  }

  close() {
    this.openings += 1;
    for (const track of this.source?.mediaStream.getTracks() ?? []) track.stop();
    this.source?.disconnect();
    this.source = undefined;
    if (this.capture) this.capture.port.onmessage = null;
  }

  /** @param {ArrayBuffer} pcm */
  play(pcm) {
    const samples = Float32Array.from(new Int16Array(pcm), (sample) => sample / 32768);
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: REPLY_RATE });
    buffer.copyToChannel(samples, 0);
    const source = new AudioBufferSourceNode(this.context, { buffer });
    const now = this.context.currentTime;
    const at = this.playsUntil > now ? this.playsUntil : now + LEAD_SECONDS;
    source.connect(this.context.destination);
    source.addEventListener("ended", () => this.playing.delete(source));
    source.start(at);
    this.playing.add(source);
    this.playsUntil = at + buffer.duration;
  }

  hush() {
    for (const source of this.playing) source.stop();
    this.playsUntil = 0;
  }
}
