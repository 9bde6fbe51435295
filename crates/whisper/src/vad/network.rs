//! Silero VAD 6.2: a spectrum, four convolutions and an LSTM.

use std::sync::{Arc, LazyLock};

use realfft::{RealFftPlanner, RealToComplex};

use crate::signal::{floats, hann};

pub const FRAME: usize = 512;
/// How much of the frame before is heard again, and how much is mirrored after the end.
const MARGIN: usize = 64;
const FFT: usize = 256;
const BINS: usize = FFT / 2 + 1;
const STATE: usize = 128;

static NETWORK: LazyLock<Network> = LazyLock::new(Network::load);

/// What the network remembers of one stream.
pub struct Stream {
    previous: [f32; MARGIN],
    hidden: Vec<f32>,
    cell: [f32; STATE],
}

impl Default for Stream {
    fn default() -> Self {
        Self { previous: [0.0; MARGIN], hidden: vec![0.0; STATE], cell: [0.0; STATE] }
    }
}

impl Stream {
    pub fn probability(&mut self, frame: &[f32; FRAME]) -> f32 {
        let network = &*NETWORK;
        let mirrored = frame.iter().rev().skip(1).take(MARGIN);
        let samples: Vec<f32> = self.previous.iter().chain(frame).chain(mirrored).copied().collect();
        self.previous.copy_from_slice(&frame[FRAME - MARGIN..]);

        let mut features = network.spectra(&samples);
        for (convolution, stride) in network.convolutions.iter().zip([1, 2, 2, 1]) {
            features = convolution.convolve(&features, stride);
        }

        let mut gates = network.lstm_input.apply(&features);
        for (gate, recurrent) in gates.iter_mut().zip(network.lstm_state.apply(&self.hidden)) {
            *gate += recurrent;
        }
        for (unit, (cell, hidden)) in self.cell.iter_mut().zip(&mut self.hidden).enumerate() {
            let [input, forget, candidate, output] = [0, 1, 2, 3].map(|gate| gates[gate * STATE + unit]);
            *cell = sigmoid(forget) * *cell + sigmoid(input) * candidate.tanh();
            *hidden = sigmoid(output) * cell.tanh();
        }
        let active: Vec<f32> = self.hidden.iter().map(|value| value.max(0.0)).collect();
        sigmoid(network.output.apply(&active)[0])
    }
}

fn sigmoid(value: f32) -> f32 {
    1.0 / (1.0 + (-value).exp())
}

struct Network {
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    convolutions: [Layer; 4],
    lstm_input: Layer,
    lstm_state: Layer,
    output: Layer,
}

impl Network {
    fn load() -> Self {
        let values = &mut floats(include_bytes!(concat!(env!("OUT_DIR"), "/silero.f32")));
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(FFT),
            window: hann(FFT),
            convolutions: [(BINS, 128), (128, 64), (64, 64), (64, STATE)]
                .map(|(inputs, outputs)| Layer::read(values, inputs, outputs, 3)),
            lstm_input: Layer::read(values, STATE, 4 * STATE, 1),
            lstm_state: Layer::read(values, STATE, 4 * STATE, 1),
            output: Layer::read(values, STATE, 1, 1),
        }
    }

    fn spectra(&self, samples: &[f32]) -> Vec<f32> {
        let (mut spectrum, mut magnitudes) = (self.fft.make_output_vec(), Vec::with_capacity(4 * BINS));
        for piece in samples.windows(FFT).step_by(FFT / 2) {
            let mut piece: Vec<f32> =
                piece.iter().zip(&self.window).map(|(sample, weight)| sample * weight).collect();
            self.fft.process(&mut piece, &mut spectrum).expect("the buffers have the plan's lengths");
            magnitudes.extend(spectrum.iter().map(|bin| bin.norm_sqr().sqrt()));
        }
        magnitudes
    }
}

struct Layer {
    inputs: usize,
    /// One row for each tap and input, so that the sums vectorise and an input of zero costs nothing.
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl Layer {
    fn read(values: &mut impl Iterator<Item = f32>, inputs: usize, outputs: usize, taps: usize) -> Self {
        let mut weights = vec![0.0; taps * inputs * outputs];
        for (index, value) in values.take(weights.len()).enumerate() {
            let (output, input, tap) = (index / taps / inputs, index / taps % inputs, index % taps);
            weights[(tap * inputs + input) * outputs + output] = value;
        }
        Self { inputs, weights, bias: values.take(outputs).collect() }
    }

    fn apply(&self, inputs: &[f32]) -> Vec<f32> {
        self.apply_from(0, inputs)
    }

    fn apply_from(&self, first_tap: usize, inputs: &[f32]) -> Vec<f32> {
        let mut sums = self.bias.clone();
        let rows = self.weights.chunks_exact(sums.len()).skip(first_tap * self.inputs);
        for (&input, row) in inputs.iter().zip(rows).filter(|&(&input, _)| input != 0.0) {
            sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += input * weight);
        }
        sums
    }

    /// Three taps over time, with zeros beyond both ends, then ReLU.
    fn convolve(&self, features: &[f32], stride: usize) -> Vec<f32> {
        (0..features.len() / self.inputs)
            .step_by(stride)
            .flat_map(|step| match step {
                0 => self.apply_from(1, features),
                _ => self.apply(&features[(step - 1) * self.inputs..]),
            })
            .map(|value| value.max(0.0))
            .collect()
    }
}
