/// Cuts a stream into frames of one length.
#[derive(Default)]
pub struct Framer<const LENGTH: usize>(Vec<f32>);

impl<const LENGTH: usize> Framer<LENGTH> {
    pub fn push(&mut self, samples: &[f32]) -> Vec<[f32; LENGTH]> {
        self.0.extend(samples);
        let frames = self.0.as_chunks().0.to_vec();
        self.0.drain(..frames.len() * LENGTH);
        frames
    }
}
