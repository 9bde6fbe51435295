//! What a phrase needs from the steps beside it in a chain, where one verb can serve several.

use crate::parse::Step;

const STATE: &str = "state";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// Stands anywhere.
    Whole,
    /// Counts only as the whole request.
    Alone,
    /// "Open Firefox", which lends its verb to sequels of the intent with this index.
    Verb(usize),
    /// "Discord", in "open Firefox and Discord".
    Sequel(usize),
    /// "Turn off Wi-Fi".
    StateFirst,
    /// "Bluetooth", in "turn off Wi-Fi and Bluetooth".
    AfterState,
    /// "Turn Wi-Fi", in "turn Wi-Fi and Bluetooth off".
    BeforeState,
    /// "Bluetooth off".
    StateLast,
}

pub type Chain = Vec<(Role, Step)>;

impl Role {
    pub fn may_follow(self, previous: Option<Self>) -> bool {
        match (previous, self) {
            (Some(Self::Alone), _) | (Some(_), Self::Alone) => false,
            (Some(Self::BeforeState), _) => matches!(self, Self::BeforeState | Self::StateLast),
            (_, Self::Sequel(intent)) => previous == Some(Self::Verb(intent)) || previous == Some(self),
            (_, Self::AfterState) => matches!(previous, Some(Self::StateFirst | Self::AfterState)),
            _ => true,
        }
    }

    pub fn may_end(self) -> bool {
        self != Self::BeforeState
    }
}

/// The ways to turn `thing` on or off, by itself and in a list.
pub fn switch_templates(thing: &str) -> [(Role, String); 4] {
    [
        (Role::StateFirst, format!("<switching> {thing}")),
        (Role::StateLast, format!("[<turn>] {thing} <on_off>")),
        (Role::AfterState, thing.into()),
        (Role::BeforeState, format!("[<turn>] {thing}")),
    ]
}

/// Gives each switch of a list the "on" or "off" that was said once for all of them.
pub fn share_states(mut chain: Chain) -> Vec<Step> {
    lend_states(chain.iter_mut(), Role::AfterState);
    lend_states(chain.iter_mut().rev(), Role::BeforeState);
    chain.into_iter().map(|(_, step)| step).collect()
}

fn lend_states<'a>(steps: impl Iterator<Item = &'a mut (Role, Step)>, borrower: Role) {
    let mut state = None;
    for (role, step) in steps {
        if *role == borrower {
            step.slots.extend(state.clone().map(|state| (STATE.into(), state)));
        } else {
            state = step.slots.get(STATE).cloned();
        }
    }
}
