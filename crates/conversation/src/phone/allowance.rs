//! A limit on a rate: a bucket that refills.

use std::time::Instant;

pub struct Allowance {
    each_second: f64,
    most: f64,
    left: f64,
    at: Instant,
}

impl Allowance {
    pub fn new(each_second: f64, most: f64) -> Self {
        Self { each_second, most, left: most, at: Instant::now() }
    }

    pub fn spend(&mut self, cost: f64) -> bool {
        let passed = std::mem::replace(&mut self.at, Instant::now()).elapsed();
        self.left = self.most.min(self.left + passed.as_secs_f64() * self.each_second);
        let is_enough = self.left >= cost;
        if is_enough {
            self.left -= cost;
        }
        is_enough
    }
}
