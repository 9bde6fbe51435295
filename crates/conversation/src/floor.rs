//! Who has the microphone, and what for. No I/O.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Desk,
    /// Each connection has a number of its own, so a browser that reconnects holds nothing.
    Browser(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Call,
    /// Push-to-talk or dictation, which the call does not hear.
    Take,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Floor {
    /// Replies go here, muted or not.
    pub place: Place,
    purpose: Option<Purpose>,
}

impl Floor {
    pub fn claim(&mut self, place: Place, purpose: Purpose) {
        *self = Self { place, purpose: Some(purpose) };
    }

    /// Nothing happens if another has taken over meanwhile.
    pub fn release(&mut self, place: Place) {
        self.purpose.take_if(|_| self.place == place);
    }

    pub fn mute_call(&mut self) {
        self.purpose.take_if(|purpose| *purpose == Purpose::Call);
    }

    pub fn is_muted(self) -> bool {
        self.purpose != Some(Purpose::Call)
    }

    /// What the sound from `place` is wanted for.
    pub fn purpose_at(self, place: Place) -> Option<Purpose> {
        self.purpose.filter(|_| self.place == place)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn one_place_at_most_is_heard_and_only_by_its_own_claim(steps in prop::collection::vec((0..4, 0..3_usize), 0..40)) {
            let places = [Place::Desk, Place::Browser(1), Place::Browser(2)];
            let mut floor = Floor::default();
            for (verb, who) in steps {
                let (before, actor) = (floor, places[who]);
                match verb {
                    0 => floor.claim(actor, Purpose::Call),
                    1 => floor.claim(actor, Purpose::Take),
                    2 => floor.release(actor),
                    _ => floor.mute_call(),
                }
                let heard: Vec<_> = places.into_iter().filter(|&place| floor.purpose_at(place).is_some()).collect();
                match verb {
                    0 | 1 => prop_assert_eq!(heard, [actor]),
                    2 if before.place != actor => prop_assert_eq!(floor, before),
                    2 => prop_assert!(heard.is_empty()),
                    _ => prop_assert!(floor.is_muted() && floor.place == before.place),
                }
            }
        }
    }
}
